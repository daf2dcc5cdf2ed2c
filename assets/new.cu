//! My program
#include <cstdio>

__global__ void scale(float a, float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= a;
}

int main() {
  const int n = 1024;
  float h_x[n], *d_x;
  for (int i = 0; i < n; i++) h_x[i] = i;

  cudaMalloc(&d_x, sizeof h_x);
  cudaMemcpy(d_x, h_x, sizeof h_x,
             cudaMemcpyHostToDevice);
  scale<<<n / 256, 256>>>(2.0f, d_x, n);
  cudaMemcpy(h_x, d_x, sizeof h_x,
             cudaMemcpyDeviceToHost);
  printf("%g %g\n", h_x[1], h_x[n - 1]);
  cudaFree(d_x);
}
