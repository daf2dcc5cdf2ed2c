// expect errors: assertion
// expect message: thread 5 of block 0 fails the assertion `threadIdx.x < 5`
// expect output: cudaErrorAssert
#include <cassert>
#include <cstdio>
__global__ void insist() { assert(threadIdx.x < 5); }

int main() {
  insist<<<1, 8>>>();
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
