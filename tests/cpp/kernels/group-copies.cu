// expect errors: none
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cstdio>
#include <cuda_pipeline.h>
#include <nvtx3/nvtx3.hpp>
namespace cg = cooperative_groups;

__global__ void reverse(int *x) {
  __shared__ int tile[64];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, tile, x, 40 * sizeof(int));
  cg::memcpy_async(block, tile + 40, 24, x + 40, 100);
  cg::wait(block);
  x[threadIdx.x] = tile[63 - threadIdx.x];
}

__global__ void sum_fours(const int *x, int *sums) {
  __shared__ int4 fours[16];
  __pipeline_memcpy_async(&fours[threadIdx.x], x + 4 * threadIdx.x, 16, threadIdx.x == 1 ? 8 : 0);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  int4 mine = fours[threadIdx.x];
  sums[threadIdx.x] = mine.x + mine.y + mine.z + mine.w;
}

int main() {
  NVTX3_FUNC_RANGE();
  int *x;
  cudaMallocManaged(&x, 80 * sizeof(int));
  for (int i = 0; i < 64; i++) x[i] = i;
  {
    nvtx3::scoped_range range{"kernels", nvtx3::rgb{0, 128, 0}};
    reverse<<<1, 64>>>(x);
    sum_fours<<<1, 16>>>(x, x + 64);
  }
  cudaDeviceSynchronize();
  printf("%d %d %d, %d %d %d\n", x[0], x[30], x[63], x[64], x[65], x[79]);
  cudaFree(x);
}
