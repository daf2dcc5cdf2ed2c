//! Events between streams
//! An event marks a point in one stream, so that another stream can wait for it while the host goes on.
//!
//! Order the kernel after the upload, without stopping the host.
//@ show program
//@ goal no race
//@ goal prints "6"
//@ goal uses cudaStreamWaitEvent: Make the stream wait for the event
//@ goal waits <= 1: Add no wait on the host
//@ goal same work, memory, devices: Keep the job and the machine as they are
//@ hint The event is recorded, but nothing waits for it.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void twice(float *x) { *x *= 2; }

int main() {
  float *h_x, *d_x;
  cudaStream_t loader, worker;
  cudaEvent_t ready;
  cudaMallocHost(&h_x, sizeof(float));
  cudaMalloc(&d_x, sizeof(float));
  cudaStreamCreate(&loader);
  cudaStreamCreate(&worker);
  //@ start
  cudaEventCreate(&ready);
  *h_x = 3;
  cudaMemcpyAsync(d_x, h_x, sizeof(float),
                  cudaMemcpyDefault, loader);
  /// `ready` now stands for all that is in `loader` so far.
  cudaEventRecord(ready, loader);
  /// The kernel is in another stream than the upload.
  //@ predict finding
  twice<<<1, 1, 0, worker>>>(d_x);
  cudaMemcpyAsync(h_x, d_x, sizeof(float),
                  cudaMemcpyDefault, worker);
  cudaStreamSynchronize(worker);
  /// A race is a mistake even when the answer comes out right.
  printf("%g\n", *h_x);
  cudaFree(d_x);
  cudaFreeHost(h_x);
}
