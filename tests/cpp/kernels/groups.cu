// expect errors: none
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
namespace cg = cooperative_groups;

__device__ int sum_over(cg::thread_group group, int *scratch, int value) {
  int rank = group.thread_rank();
  for (int half = group.size() / 2; half > 0; half /= 2) {
    scratch[rank] = value;
    group.sync();
    if (rank < half) value += scratch[rank + half];
    group.sync();
  }
  return value;
}

__global__ void groups(int *out) {
  __shared__ int scratch[64];
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  int rank = block.thread_rank(), *mine = out + rank * 10;
  mine[0] = sum_over(block, scratch, rank);
  mine[1] = sum_over(cg::tiled_partition(block, 16), scratch + rank / 16 * 16, rank);
  mine[2] = tile.shfl_down(rank, 2) + 100 * tile.shfl(rank, 3) + 10000 * tile.shfl_xor(rank, 1);
  mine[3] = tile.ballot(rank % 3 == 0) + 1000 * tile.meta_group_rank() + 10000 * tile.meta_group_size();
  mine[4] = cg::reduce(tile, rank, cg::plus<int>()) + 1000 * cg::reduce(cg::tiled_partition<32>(block), rank, cg::greater<int>());
  mine[5] = cg::inclusive_scan(tile, rank) + 1000 * cg::exclusive_scan(tile, rank);
  mine[6] = tile.any(rank == 17) + 2 * tile.all(rank < 20) + 4 * tile.shfl_up(rank, 1);
  cg::coalesced_group thirds = cg::binary_partition(cg::tiled_partition<32>(block), rank % 3 == 0);
  mine[7] = thirds.size() + 100 * thirds.thread_rank() + 10000 * thirds.shfl(rank, 1);
  mine[8] = cg::reduce(thirds, rank, cg::plus<int>());
  mine[9] = block.group_dim().y + 10 * block.thread_index().y;
}

__global__ void whole_grid(int *x) {
  cg::grid_group grid = cg::this_grid();
  int rank = grid.thread_rank(), size = grid.size();
  x[rank] = rank;
  for (int round = 0; round < 3; round++) {
    grid.sync();
    int next = x[(rank + 40) % size];
    grid.sync();
    x[rank] = next + 1;
  }
}

int main() {
  int *out;
  cudaMallocManaged(&out, 640 * sizeof *out);
  groups<<<1, dim3(16, 4)>>>(out);
  cudaDeviceSynchronize();
  for (int rank : {0, 16, 21, 63}) {
    for (int i = 0; i < 10; i++) printf("%d%c", out[rank * 10 + i], i < 9 ? ' ' : '\n');
  }
  void *arguments[] = {&out};
  cudaLaunchCooperativeKernel((void *)whole_grid, 5, 32, arguments);
  cudaDeviceSynchronize();
  printf("%d %d\n", out[0], out[159]);
  cudaFree(out);
}
