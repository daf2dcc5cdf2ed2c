// expect errors: kernel_race
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

__global__ void reverse(const int *x, int *y) {
  __shared__ int tile[64];
  cooperative_groups::memcpy_async(cooperative_groups::this_thread_block(), tile, x, sizeof(tile));
  y[threadIdx.x] = tile[63 - threadIdx.x];
}

int main() {
  int *x;
  cudaMalloc(&x, 128 * sizeof(int));
  cudaMemset(x, 0, 128 * sizeof(int));
  reverse<<<1, 64>>>(x, x + 64);
  cudaFree(x);
}
