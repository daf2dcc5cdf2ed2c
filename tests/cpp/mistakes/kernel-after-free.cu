// expect errors: use_after_free
__global__ void fill(int *x) { x[threadIdx.x] = 1; }

int main() {
  int *x;
  cudaMalloc(&x, 256);
  cudaFree(x);
  fill<<<1, 64>>>(x);
  cudaDeviceSynchronize();
}
