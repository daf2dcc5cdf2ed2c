// expect errors: double_free
// expect finding: failed_call
// expect output: 1
#include <cstdio>

int main() {
  float *x;
  cudaMalloc(&x, 64);
  cudaFree(x);
  printf("%d\n", cudaFree(x));
}
