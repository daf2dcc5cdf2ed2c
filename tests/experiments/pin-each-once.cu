#include "timing.h"

int main() {
  const size_t bytes = 8 << 20;
  char *kept, *device;
  cudaMallocHost(&kept, bytes);
  cudaMalloc(&device, bytes);
  cudaMemset(device, 0, bytes);
  auto pin_each = [&] {
    for (int i = 0; i < 4; i++) {
      char *fresh;
      cudaMallocHost(&fresh, bytes);
      cudaMemcpy(fresh, device, bytes, cudaMemcpyDeviceToHost);
      cudaFreeHost(fresh);
    }
  };
  compare(pin_each, [&] { for (int i = 0; i < 4; i++) cudaMemcpy(kept, device, bytes, cudaMemcpyDeviceToHost); });
  cudaFreeHost(kept);
  cudaFree(device);
}
