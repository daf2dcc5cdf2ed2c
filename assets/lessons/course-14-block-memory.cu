//! Shared memory and barriers
//! The threads of a block can pass values through `__shared__` memory. They do not run in step, so they must agree on when.
//!
//! Keep each thread from reading before its partner has written.
//@ show launch
//@ goal no kernel_race
//@ goal prints "127"
//@ goal same work, memory, devices: Keep the job and the machine as they are
//@ goal keeps "= tile[n - 1 - i]": Still read the partner's element
//@ hint `__syncthreads()` holds each thread until the whole block has reached it.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int n = 128;

__global__ void reverse(int *y) {
  __shared__ int tile[n];
  int i = threadIdx.x;
  tile[i] = i;
  y[i] = tile[n - 1 - i];
}

int main() {
  int *y;
  cudaMallocManaged(&y, n * sizeof(int));
  /// Thread 0 reads what thread 127 writes, and they are in different warps.
  //@ predict finding
  reverse<<<1, n>>>(y);
  cudaDeviceSynchronize();
  printf("%d\n", y[0]);
  cudaFree(y);
}
