#include "timing.h"

__global__ void bump(int *x) { x[threadIdx.x]++; }

int main() {
  int *x;
  cudaMalloc(&x, 128);
  cudaMemset(x, 0, 128);
  compare([&] { for (int i = 0; i < 500; i++) { bump<<<1, 32>>>(x); cudaDeviceSynchronize(); } },
          [&] { for (int i = 0; i < 500; i++) bump<<<1, 32>>>(x); });
  cudaFree(x);
}
