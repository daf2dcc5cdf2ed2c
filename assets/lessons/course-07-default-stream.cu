//! The default stream
//! A call that names no stream goes to the default stream. That waits for the other streams, and holds them up.
//!
//! Let the two long kernels overlap.
//@ show program timeline
//@ goal device_time <= 600 us
//@ goal no errors
//@ goal same work, memory, devices: Keep the job and the machine as they are
//@ goal keeps "__nanosleep(500000)": Keep the kernels as long
//@ hint Which command stands between the two kernels?
//@ hint Give the fill a stream, with `cudaMemsetAsync`.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void slow() { __nanosleep(500000); }

int main() {
  int *count;
  cudaStream_t a, b;
  cudaMalloc(&count, sizeof(int));
  cudaStreamCreate(&a);
  //@ start
  cudaStreamCreate(&b);
  slow<<<1, 1, 0, a>>>();
  /// This names no stream, so it waits for the kernel in `a`.
  cudaMemset(count, 0, sizeof(int));
  /// This kernel has nothing to do with the first.
  //@ predict dependencies
  slow<<<1, 1, 0, b>>>();
  cudaDeviceSynchronize();
  cudaFree(count);
}
