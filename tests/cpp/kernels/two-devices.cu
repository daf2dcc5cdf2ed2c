// expect errors: none
// expect output: 12 11
//@ device gpu0 {}
//@ device gpu1 {}
#include <cstdio>

__device__ int count = 10;
__global__ void bump() { count++; }

int main() {
  int counts[2];
  for (int device : {0, 1, 0}) {
    cudaSetDevice(device);
    bump<<<1, 1>>>();
    cudaMemcpyFromSymbol(&counts[device], count, sizeof count);
  }
  printf("%d %d\n", counts[0], counts[1]);
}
