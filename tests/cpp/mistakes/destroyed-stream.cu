// expect errors: none
// expect message: `nothing` was not launched
// expect output: 400
#include <cstdio>

__global__ void nothing() {}

int main() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamDestroy(stream);
  nothing<<<1, 1, 0, stream>>>();
  printf("%d\n", cudaGetLastError());
}
