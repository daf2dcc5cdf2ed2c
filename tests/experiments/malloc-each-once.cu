#include "timing.h"

__global__ void fill(int *x) { x[threadIdx.x] = 1; }

int main() {
  const size_t bytes = 32 << 20;
  int *kept, *fresh;
  cudaMalloc(&kept, bytes);
  compare([&] { for (int i = 0; i < 20; i++) { cudaMalloc(&fresh, bytes); fill<<<1, 256>>>(fresh); cudaFree(fresh); } },
          [&] { for (int i = 0; i < 20; i++) { fill<<<1, 256>>>(kept); cudaDeviceSynchronize(); } });
  cudaFree(kept);
}
