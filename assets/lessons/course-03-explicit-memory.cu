//! Allocate, copy, launch, copy back
//! A GPU has memory of its own. Most programs put their data there, run a kernel on it, and fetch the result.
//@ show program
#include <cuda_runtime.h>
#include <cstdio>

constexpr int n = 1024;
float h_x[n];

__global__ void bump(float *x) {
  x[threadIdx.x] += 1;
}

int main() {
  for (float &value : h_x) value = 1;
  float *d_x;
  /// `d_x` points into the device's memory. The host may pass it on, but not read through it.
  cudaMalloc(&d_x, sizeof h_x);
  /// The input crosses the link to the device.
  cudaMemcpy(d_x, h_x, sizeof h_x,
             cudaMemcpyHostToDevice);
  /// The kernel changes the device's copy alone.
  bump<<<1, n>>>(d_x);
  /// `h_x` is another array, which the kernel never touched.
  //@ predict output
  printf("before %g\n", h_x[0]);
  /// This copy follows the kernel, and returns once the result has arrived.
  cudaMemcpy(h_x, d_x, sizeof h_x,
             cudaMemcpyDeviceToHost);
  printf("after %g\n", h_x[0]);
  /// The device gets its memory back.
  cudaFree(d_x);
}
