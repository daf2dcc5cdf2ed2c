// expect errors: out_of_bounds
// expect message: thread (0, 0) of block 0 reads element -1 of `tile`
__global__ void shift(int *x) {
  __shared__ int before[64], tile[64];
  int t = threadIdx.y * 8 + threadIdx.x;
  before[t] = tile[t] = x[t];
  __syncthreads();
  x[t] = tile[t - 1] + before[63 - t];
}

int main() {
  int *x;
  cudaMalloc(&x, 4096);
  cudaMemset(x, 0, 4096);
  shift<<<1, dim3(8, 8)>>>(x);
  cudaDeviceSynchronize();
  cudaFree(x);
}
