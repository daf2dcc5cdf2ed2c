#include "timing.h"
#include <vector>

int main() {
  const size_t bytes = 16 << 20;
  std::vector<char> pageable(bytes, 1);
  char *pinned, *device;
  cudaMallocHost(&pinned, bytes);
  cudaMalloc(&device, bytes);
  cudaMemset(device, 0, bytes);
  compare([&] { cudaMemcpy(pageable.data(), device, bytes, cudaMemcpyDeviceToHost); },
          [&] { cudaMemcpy(pinned, device, bytes, cudaMemcpyDeviceToHost); });
  cudaFreeHost(pinned);
  cudaFree(device);
}
