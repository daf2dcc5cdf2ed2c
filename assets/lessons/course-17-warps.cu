//! Warps and shuffles
//! Threads run in warps, of 32 on this device. Within a warp they can hand each other values without any memory.
//@ show launch
#include <cuda_runtime.h>
#include <cstdio>

__global__ void add_lanes(int *sum) {
  int value = threadIdx.x;
  for (int by = 16; by > 0; by /= 2)
    value += __shfl_down_sync(~0u, value, by);
  if (threadIdx.x == 0) *sum = value;
}

int main() {
  int *sum;
  cudaMallocManaged(&sum, sizeof(int));
  /// In each of five rounds, a thread adds the value of the thread `by` lanes further on.
  add_lanes<<<1, 32>>>(sum);
  cudaDeviceSynchronize();
  /// Lane 0 ends with the values of all 32 lanes, 0 to 31.
  //@ predict output
  printf("%d\n", *sum);
  cudaFree(sum);
}
