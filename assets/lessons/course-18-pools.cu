//! Memory pools
//! `cudaMalloc` and `cudaFree` go to the driver, and `cudaFree` waits for the whole device. A pool does both in stream order.
//!
//! Take the scratch memory from the pool.
//@ show timeline
//@ goal allocations <= 0: Allocate only from the pool
//@ goal time <= 100 us
//@ goal no errors
//@ goal same work, memory, devices: Keep the job and the machine as they are
//@ hint `cudaMallocAsync` and `cudaFreeAsync` take the stream as their last argument.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int n = 1024;

__global__ void use(int *x) { x[threadIdx.x] = 1; }

int main() {
  cudaStream_t s;
  cudaStreamCreate(&s);
  for (int round = 0; round < 4; round++) {
    int *scratch;
    /// The device idles while the host allocates.
    cudaMalloc(&scratch, n * sizeof(int));
    use<<<1, n, 0, s>>>(scratch);
    /// Allocating and freeing take many times as long as the kernel.
    cudaFree(scratch);
  }
  cudaStreamSynchronize(s);
}
