// expect errors: race
#include <cstdio>

int main() {
  int *device, *pinned;
  cudaMalloc(&device, 256);
  cudaMallocHost(&pinned, 256);
  cudaMemset(device, 1, 256);
  cudaMemcpyAsync(pinned, device, 256, cudaMemcpyDeviceToHost);
  printf("%d\n", pinned[0]);
  cudaFree(device);
  cudaFreeHost(pinned);
}
