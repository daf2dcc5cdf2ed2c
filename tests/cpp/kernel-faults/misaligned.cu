// expect errors: crash
// expect output: cudaErrorMisalignedAddress
#include <cstdio>
__global__ void write(int *to) { *to = 1; }

int main() {
  int *x;
  cudaMalloc(&x, 4096);
  cudaMemset(x, 0, 4096);
  write<<<1, 1>>>((int *)((char *)x + 2));
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
