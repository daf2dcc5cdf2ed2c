// expect errors: use_after_free
// expect message: writes `x`, which line 9 freed
__global__ void write(int *to) { *to = 1; }

int main() {
  int *x;
  cudaMalloc(&x, 4096);
  cudaMemset(x, 0, 4096);
  cudaFree(x);
  write<<<1, 1>>>(x);
  cudaDeviceSynchronize();
}
