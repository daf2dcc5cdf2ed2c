//! Threads and blocks
//! Threads come in blocks of one size, so a launch usually has a few more threads than there are elements.
//!
//! Keep the spare threads from writing past the end.
//@ show launch
//@ goal no errors
//@ goal prints "999"
//@ goal same work, memory, devices: Keep the job and the machine as they are
//@ hint Four blocks of 256 are 1,024 threads, and `y` has 1,000 elements.
//@ hint A thread whose `i` is not below `n` should do nothing.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int n = 1000;

__global__ void number(int *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = i;
}

int main() {
  int *y, last = 0;
  cudaMalloc(&y, n * sizeof(int));
  int blocks = (n + 255) / 256;
  /// Each thread works out its own `i` from its block's index and its index within the block.
  //@ predict finding
  number<<<blocks, 256>>>(y);
  cudaMemcpy(&last, y + n - 1, sizeof last,
             cudaMemcpyDeviceToHost);
  printf("%d\n", last);
  cudaFree(y);
}
