//! Managed memory
//! Managed memory has one address for the host and the device. Its pages move to whichever touches them, a fault at a time.
//!
//! Bring the pages over before the kernel needs them. (`__shared__` memory is another thing, in a later lesson.)
//@ show timeline
//@ goal kernel_time <= 20 us
//@ goal same output, work, memory, devices: Keep the job and the machine as they are
//@ hint Click the kernel to see what its time is made of.
//@ hint Try `cudaMemPrefetchAsync(x, bytes, 0)` before the launch.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int n = 256 * 1024;
constexpr int bytes = n * sizeof(float);

__global__ void bump(float *x) {
  x[blockIdx.x * 256 + threadIdx.x] += 1;
}

int main() {
  float *x;
  /// It takes none of the device's memory yet.
  cudaMallocManaged(&x, bytes);
  for (int i = 0; i < n; i++) x[i] = 1;
  /// The host has just written every page, so they are all on the host.
  bump<<<n / 256, 256>>>(x);
  cudaDeviceSynchronize();
  /// Reading one element brings back only the pages around it.
  printf("%g\n", x[0]);
  cudaFree(x);
}
