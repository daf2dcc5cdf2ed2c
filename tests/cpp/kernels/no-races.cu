// expect errors: none
// expect report: r["findings"] == []
__global__ void neighbouring_bytes(int *x) { ((char *)x)[threadIdx.x] += threadIdx.x; }
__global__ void some_have_returned(int *x) {
  x[threadIdx.x] = 1;
  if (threadIdx.x >= 20) return;
  __syncthreads();
  x[64 + threadIdx.x] = x[threadIdx.x + 30];
}
__global__ void half_warps(int *x) {
  x[threadIdx.x] = 1;
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  x[32 + threadIdx.x] = x[threadIdx.x ^ 8];
}
__global__ void looks_before_it_raises(int *x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i % 7 + 1 > *x) atomicMax(x, i % 7 + 1);
}
__global__ void all_store_one_result(int *x) {
  __shared__ int result;
  result = x[0] + 3;
  __syncthreads();
  x[1] = result;
}
__global__ void only_the_writer_reads(int *x) {
  __shared__ int own;
  if (threadIdx.x == 0) own = x[0];
  __threadfence_block();
  x[1 + threadIdx.x] = threadIdx.x == 0 ? own : 2;
}
__global__ void barrier_then_fence(int *x) {
  __shared__ bool is_last;
  x[8 + blockIdx.x * 32 + threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) __threadfence(), is_last = atomicAdd(x, 1) == gridDim.x - 1;
  __syncthreads();
  if (is_last) x[500 + threadIdx.x] = x[8 + 31 - threadIdx.x];
}
__global__ void all_blocks_meet(int *x) {
  x[8 + blockIdx.x] = 1;
  __threadfence();
  atomicAdd(x, 1);
  while (atomicAdd(x, 0) < gridDim.x) {}
  x[100 + blockIdx.x] = x[8 + (blockIdx.x + 1) % gridDim.x];
}
__global__ void divides_by_zero(int *x) { x[1] = 7 / x[0]; }

int main() {
  int *x;
  cudaMalloc(&x, 4096);
  cudaMemset(x, 0, 4096), neighbouring_bytes<<<1, 64>>>(x);
  cudaMemset(x, 0, 4096), some_have_returned<<<1, 64>>>(x);
  cudaMemset(x, 0, 4096), half_warps<<<1, 32>>>(x);
  cudaMemset(x, 0, 4096), looks_before_it_raises<<<3, 32>>>(x);
  cudaMemset(x, 0, 4096), all_store_one_result<<<1, 64>>>(x);
  cudaMemset(x, 0, 4096), only_the_writer_reads<<<1, 64>>>(x);
  cudaMemset(x, 0, 4096), barrier_then_fence<<<4, 32>>>(x);
  cudaMemset(x, 0, 4096), all_blocks_meet<<<9, 1>>>(x);
  cudaMemset(x, 0, 4096), divides_by_zero<<<1, 1>>>(x);
  cudaDeviceSynchronize();
  cudaFree(x);
}
