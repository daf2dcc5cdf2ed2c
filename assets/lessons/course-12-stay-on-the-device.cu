//! Keep data on the device
//! The link to the host is far slower than the device's own memory. A loop that copies in every round is mostly copying.
//!
//! Get the same result with one copy each way.
//@ show timeline
//@ goal copies <= 2
//@ goal same output, work, memory, devices: Keep the job and the machine as they are
//@ hint The host looks at `h_x` only after the loop.
#include <cuda_runtime.h>
#include <cstdio>
#include <vector>

constexpr int n = 64 * 1024;
constexpr int bytes = n * sizeof(float);

__global__ void twice(float *x) {
  x[blockIdx.x * 256 + threadIdx.x] *= 2;
}

int main() {
  std::vector<float> h_x(n, 1);
  float *d_x;
  cudaMalloc(&d_x, bytes);
  for (int round = 0; round < 3; round++) {
    /// After the first round, the device has these very bytes already.
    cudaMemcpy(d_x, h_x.data(), bytes,
               cudaMemcpyHostToDevice);
    /// The kernel is the short bar between the long ones.
    twice<<<n / 256, 256>>>(d_x);
    cudaMemcpy(h_x.data(), d_x, bytes,
               cudaMemcpyDeviceToHost);
  }
  printf("%g\n", h_x[0]);
  cudaFree(d_x);
}
