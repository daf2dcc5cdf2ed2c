// expect errors: out_of_bounds
// expect message: the destination needs 256 bytes, but `host` has only 64
#include <cstdlib>

int main() {
  int *device, *host = (int *)malloc(64);
  cudaMalloc(&device, 64 * sizeof(int));
  cudaMemset(device, 0, 64 * sizeof(int));
  cudaMemcpy(host, device, 64 * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(device);
}
