//! Reductions
//! Atomic additions to one place are right, but they take turns. A block can add up its own share first, and then add once.
//@ show launch timeline
#include <cuda_runtime.h>
#include <cstdio>

constexpr int n = 64 * 1024;

__global__ void by_atomics(float *sum) {
  atomicAdd(sum, 1.0f);
}

__global__ void by_tree(float *sum) {
  __shared__ float part[256];
  int i = threadIdx.x;
  part[i] = 1;
  for (int step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (i < step) part[i] += part[i + step];
  }
  if (i == 0) atomicAdd(sum, part[0]);
}

int main() {
  float *sums, both[2];
  cudaMalloc(&sums, sizeof both);
  cudaMemset(sums, 0, sizeof both);
  /// 65,536 threads queue up at one address.
  by_atomics<<<n / 256, 256>>>(sums);
  cudaDeviceSynchronize();
  /// Each block halves its 256 values eight times, so only 256 threads reach the atomic.
  by_tree<<<n / 256, 256>>>(sums + 1);
  cudaMemcpy(both, sums, sizeof both,
             cudaMemcpyDeviceToHost);
  /// The sums are the same. The times are not.
  printf("%g %g\n", both[0], both[1]);
  cudaFree(sums);
}
