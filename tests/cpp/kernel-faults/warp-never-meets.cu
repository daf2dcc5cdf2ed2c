// expect errors: deadlock
// expect message: waits for ever for lanes 0xffffffff
__global__ void half(int *x) {
  if (threadIdx.x < 16) x[threadIdx.x] = __shfl_sync(0xffffffff, x[threadIdx.x], 0);
  __syncthreads();
}

int main() {
  int *x;
  cudaMalloc(&x, 4096);
  cudaMemset(x, 0, 4096);
  half<<<1, 32>>>(x);
  cudaDeviceSynchronize();
  cudaFree(x);
}
