// expect errors: out_of_bounds
// expect message: on line 5, thread 3 of block 2 writes element 35 of `text`, which has 35 elements
// expect output: cudaErrorIllegalAddress
#include <cstdio>
__global__ void clear(char *text) { text[blockIdx.x * 16 + threadIdx.x] = 0; }

int main() {
  char *p;
  cudaMalloc(&p, 35);
  clear<<<3, 16>>>(p);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
