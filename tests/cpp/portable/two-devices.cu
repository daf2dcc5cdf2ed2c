// expect errors: none
// expect no finding: failed_call
// expect output: 2 devices, peers: 1
// expect output: 15 16, counters 10 20
//@ device gpu0 { like: h100, memory: 64 MiB }
//@ device gpu1 { like: h100, memory: 64 MiB }
#include <cstdio>

__device__ int counter;
__global__ void add(int *x, int by) { x[threadIdx.x] += by; if (threadIdx.x == 0) counter += 10; }

int main() {
  int count, can, *x[2], last[2], counters[2];
  cudaGetDeviceCount(&count);
  cudaDeviceCanAccessPeer(&can, 1, 0);
  printf("%d devices, peers: %d\n", count, can);
  for (int device = 0; device < 2; device++) {
    cudaSetDevice(device);
    cudaMalloc(&x[device], 32 * sizeof(int));
  }
  // Work in the default stream keeps its order on whichever device has the memory.
  cudaMemset(x[0], 0, 32 * sizeof(int));
  cudaSetDevice(0);
  add<<<1, 32>>>(x[0], 5);
  cudaMemcpyPeer(x[1], 1, x[0], 0, 32 * sizeof(int));
  cudaSetDevice(1);
  add<<<1, 32>>>(x[1], 11);
  cudaDeviceEnablePeerAccess(0, 0);
  add<<<1, 32>>>(x[0], 10);
  cudaDeviceSynchronize();
  for (int device = 0; device < 2; device++) cudaMemcpy(&last[device], x[device] + 31, sizeof(int), cudaMemcpyDeviceToHost);
  for (int device = 0; device < 2; device++) {
    cudaSetDevice(device);
    cudaMemcpyFromSymbol(&counters[device], counter, sizeof(int));
    cudaFree(x[device]);
  }
  printf("%d %d, counters %d %d\n", last[0], last[1], counters[0], counters[1]);
}
