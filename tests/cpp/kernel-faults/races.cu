// expect errors: kernel_race
// expect report: len({f["line"] for f in r["findings"] if f["code"] == "kernel_race"}) == 15
// expect message: thread 0 of block 0 writes element 0 of `x` on line 4, and thread 1 of block 0
__global__ void lost_update(int *x) { x[0] += threadIdx.x + 1; }
__global__ void across_blocks(int *x) { x[threadIdx.x] = x[100] + blockIdx.x + 1; }
__global__ void barrier_is_not_grid_wide(int *x) {
  x[blockIdx.x] = 1;
  __syncthreads();
  x[8 + blockIdx.x] = x[1 - blockIdx.x];
}
__global__ void second_barrier_missing(int *x) {
  __shared__ int tile[64];
  for (int round = 0; round < 2; round++) {
    tile[threadIdx.x] = x[round];
    __syncthreads();
    x[100 + threadIdx.x] += tile[63 - threadIdx.x];
  }
}
__global__ void warp_barrier_is_too_narrow(int *x) {
  __shared__ int tile[64];
  tile[threadIdx.x] = x[0];
  __syncwarp();
  x[1 + threadIdx.x] = tile[threadIdx.x ^ 32];
}
__global__ void half_warps_meet_apart(int *x) {
  x[threadIdx.x] = 1;
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  x[32 + threadIdx.x] = x[threadIdx.x ^ 16];
}
__global__ void other_warp_still_reads(int *x) {
  int seen = __shfl_sync(~0u, x[0], 0);
  if (threadIdx.x == 0) x[0] = seen + 1;
}
__global__ void cleared_while_adding(int *x) {
  if (blockIdx.x == 0) x[0] = 0;
  atomicAdd(x, 1);
}
__global__ void read_while_adding(int *x) {
  atomicAdd(x, 1);
  x[1 + threadIdx.x] = x[0];
}
__global__ void fence_missing(int *x) {
  x[1 + blockIdx.x] = 5;
  if (atomicAdd(x, 1) == 1) x[9] = x[1];
}
__global__ void fence_too_narrow(int *x) {
  x[1 + blockIdx.x] = 5;
  __threadfence_block();
  if (atomicAdd(x, 1) == 1) x[9] = x[1];
}
__global__ void written_after_fence(int *x) {
  __threadfence();
  x[1 + blockIdx.x] = 5;
  if (atomicAdd(x, 1) == 1) x[9] = x[1];
}
__global__ void volatile_is_not_atomic(int *x) { *(volatile int *)x = threadIdx.x + 1; }
__global__ void one_byte_of_a_word(int *x) {
  ((char *)x)[threadIdx.x] = 1;
  if (threadIdx.x == 3) x[1] = ((char *)x)[1];
}
__global__ void parted_barriers(int *x) {
  if (threadIdx.x < 32) {
    __syncthreads();
  } else {
    x[threadIdx.x] = 1;
    __syncthreads();
  }
}

int main() {
  int *x;
  cudaMalloc(&x, 4096);
  cudaMemset(x, 0, 4096), lost_update<<<1, 2>>>(x);
  cudaMemset(x, 0, 4096), across_blocks<<<2, 4>>>(x);
  cudaMemset(x, 0, 4096), barrier_is_not_grid_wide<<<2, 1>>>(x);
  cudaMemset(x, 0, 4096), second_barrier_missing<<<1, 64>>>(x);
  cudaMemset(x, 0, 4096), warp_barrier_is_too_narrow<<<1, 64>>>(x);
  cudaMemset(x, 0, 4096), half_warps_meet_apart<<<1, 32>>>(x);
  cudaMemset(x, 0, 4096), other_warp_still_reads<<<1, 64>>>(x);
  cudaMemset(x, 0, 4096), cleared_while_adding<<<2, 1>>>(x);
  cudaMemset(x, 0, 4096), read_while_adding<<<1, 2>>>(x);
  cudaMemset(x, 0, 4096), fence_missing<<<2, 1>>>(x);
  cudaMemset(x, 0, 4096), fence_too_narrow<<<2, 1>>>(x);
  cudaMemset(x, 0, 4096), written_after_fence<<<2, 1>>>(x);
  cudaMemset(x, 0, 4096), volatile_is_not_atomic<<<1, 64>>>(x);
  cudaMemset(x, 0, 4096), one_byte_of_a_word<<<1, 4>>>(x);
  cudaMemset(x, 0, 4096), parted_barriers<<<1, 64>>>(x);
  cudaDeviceSynchronize();
  cudaFree(x);
}
