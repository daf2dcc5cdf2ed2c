// expect errors: use_after_free
__global__ void make(int **slot) { *slot = new int(1); }
__global__ void drop(int **slot) { delete *slot; }
__global__ void use(int **slot) { **slot = 2; }

int main() {
  int *x;
  cudaMalloc(&x, 4096);
  cudaMemset(x, 0, 4096);
  for (auto kernel : {make, drop, use}) kernel<<<1, 1>>>((int **)x);
  cudaDeviceSynchronize();
  cudaFree(x);
}
