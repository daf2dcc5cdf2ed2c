//! Bank conflicts
//! Shared memory has 32 banks, and each word lies in the next one. Threads that want different words of one bank take turns.
//!
//! A whole column of this tile is in one bank. Spread it over all of them.
//@ show launch
//@ goal conflicts <= 0
//@ goal same output, work, memory, devices: Keep the job and the machine as they are
//@ goal keeps "= tile[x][y]": Still go through the tile
//@ hint With one spare word in each row, a column steps through the banks.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int n = 32;

__global__ void transpose(int *m) {
  __shared__ int tile[n][n];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = y * n + x;
  __syncthreads();
  m[y * n + x] = tile[x][y];
}

int main() {
  int *m, second;
  cudaMalloc(&m, n * n * sizeof(int));
  /// A warp writes a row of the tile in one pass, but reads a column in 32.
  //@ start
  transpose<<<1, dim3(n, n)>>>(m);
  cudaMemcpy(&second, m + 1, sizeof second,
             cudaMemcpyDeviceToHost);
  printf("%d\n", second);
  cudaFree(m);
}
