//! Several GPUs
//! Each thread has a current device. Allocations and launches go there, and each device has memory of its own.
//@ show program timeline
//@ device gpu0 { like: h100, memory: 16 MiB }
//@ device gpu1 { like: h100, memory: 16 MiB }
#include <cuda_runtime.h>
#include <cstdio>

constexpr int n = 256 * 1024;
constexpr int bytes = n * sizeof(int);

__global__ void put(int *x, int value) {
  x[blockIdx.x * 256 + threadIdx.x] = value;
}

int main() {
  int *x[2], seen;
  for (int gpu = 0; gpu < 2; gpu++) {
    /// All that follows is for this device.
    cudaSetDevice(gpu);
    cudaMalloc(&x[gpu], bytes);
    /// The launch returns at once, so the host can go on to the other device.
    put<<<n / 256, 256>>>(x[gpu], gpu + 10);
  }
  /// Without peer access, CUDA copies between devices by way of the host.
  //@ predict route
  cudaMemcpyPeer(x[1], 1, x[0], 0, bytes);
  /// The current device, gpu1, may now reach gpu0's memory.
  cudaDeviceEnablePeerAccess(0, 0);
  /// The same copy again.
  //@ predict route
  cudaMemcpyPeer(x[1], 1, x[0], 0, bytes);
  cudaMemcpy(&seen, x[1], sizeof seen,
             cudaMemcpyDeviceToHost);
  printf("%d\n", seen);
  for (int *part : x) cudaFree(part);
}
