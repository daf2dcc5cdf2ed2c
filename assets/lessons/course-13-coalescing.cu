//! Coalescing
//! The 32 threads of a warp load together, and memory arrives in sectors of 32 bytes. Neighbours should want neighbouring bytes.
//!
//! Here neighbouring threads are a whole row apart. Make each request need only four sectors.
//@ show launch
//@ goal sectors <= 4
//@ goal same output, work, memory, devices: Keep the job and the machine as they are
//@ hint Which index changes from one thread to the next, and what is it multiplied by?
//@ hint Let `threadIdx.x` choose the column.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int n = 512;
float h_m[n * n];

__global__ void twice(float *m) {
  int row = threadIdx.x, column = blockIdx.x;
  m[row * n + column] *= 2;
}

int main() {
  for (float &value : h_m) value = 1;
  float *d_m, total = 0;
  cudaMalloc(&d_m, sizeof h_m);
  cudaMemcpy(d_m, h_m, sizeof h_m,
             cudaMemcpyHostToDevice);
  /// Each thread's float lies in a sector of its own, so seven eighths of what moves is thrown away.
  //@ start
  twice<<<n, n>>>(d_m);
  cudaMemcpy(h_m, d_m, sizeof h_m,
             cudaMemcpyDeviceToHost);
  for (float value : h_m) total += value;
  printf("%g\n", total);
  cudaFree(d_m);
}
