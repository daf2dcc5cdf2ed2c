// expect errors: use_after_free
// expect message: the source is `x`, which line 8 freed
#include <cstdio>

int main() {
  float *x, host[16];
  cudaMalloc(&x, sizeof host);
  cudaFree(x);
  cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
}
