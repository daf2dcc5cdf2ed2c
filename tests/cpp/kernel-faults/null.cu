// expect errors: crash
// expect message: through a null pointer
__global__ void read(int *to, int *from) { *to = from[threadIdx.x]; }

int main() {
  int *x;
  cudaMalloc(&x, 4096);
  cudaMemset(x, 0, 4096);
  read<<<1, 1>>>(x, nullptr);
  cudaDeviceSynchronize();
  cudaFree(x);
}
