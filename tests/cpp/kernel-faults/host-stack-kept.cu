// expect errors: wrong_device
// expect message: a local variable of the host's
// expect output: 7 7
#include <cstdio>
__global__ void clear(int *x) { x[threadIdx.x] = 0; }

int main() {
  int local[2] = {7, 7};
  clear<<<1, 2>>>(local);
  cudaDeviceSynchronize();
  printf("%d %d\n", local[0], local[1]);
}
