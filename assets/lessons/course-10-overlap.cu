//! Overlap copy and compute
//! Copy engines and compute units are separate hardware, so one half can be copied in while the other is worked on.
//!
//! Both halves are in one stream. Make them overlap.
//@ show program timeline
//@ device gpu0 { like: laptop, memory: 64 MiB }
//@ goal device_time <= 250 us
//@ goal no race
//@ goal same output, work, memory, devices: Keep the job and the machine as they are
//@ hint One stream does one thing at a time, and there are two.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int n = 256 * 1024;
constexpr int bytes = n * sizeof(float);

__global__ void square(float *x) {
  int i = blockIdx.x * 256 + threadIdx.x;
  x[i] *= x[i];
}

int main() {
  float *h_x, *d_x;
  cudaStream_t stream[2];
  cudaMallocHost(&h_x, 2 * bytes);
  cudaMalloc(&d_x, 2 * bytes);
  for (int i = 0; i < 2 * n; i++) h_x[i] = i % 8;
  for (auto &s : stream) cudaStreamCreate(&s);
  for (int part = 0; part < 2; part++) {
    cudaStream_t s = stream[0];
    int at = part * n;
    /// A copy overlaps with other work only if its host end is pinned.
    cudaMemcpyAsync(d_x + at, h_x + at, bytes,
                    cudaMemcpyHostToDevice, s);
    square<<<n / 256, 256, 0, s>>>(d_x + at);
    /// While this half goes back, the other could be on its way in.
    cudaMemcpyAsync(h_x + at, d_x + at, bytes,
                    cudaMemcpyDeviceToHost, s);
  }
  cudaDeviceSynchronize();
  printf("%g %g\n", h_x[7], h_x[n + 7]);
  cudaFree(d_x);
  cudaFreeHost(h_x);
}
