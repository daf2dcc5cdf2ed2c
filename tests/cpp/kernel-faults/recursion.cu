// expect errors: crash
// expect message: overflows its stack
__device__ int descend(int *x, int n) { return n < 0 ? 0 : descend(x, n + 1) ^ descend(x, n + x[0]); }
__global__ void start(int *x) { x[1] = descend(x, 0); }

int main() {
  int *x;
  cudaMalloc(&x, 4096);
  cudaMemset(x, 0, 4096);
  start<<<1, 1>>>(x);
  cudaDeviceSynchronize();
  cudaFree(x);
}
