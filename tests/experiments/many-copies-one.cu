#include "timing.h"
#include <cstring>

int main() {
  const size_t piece = 4096, pieces = 512;
  char *pinned, *device;
  cudaMallocHost(&pinned, piece * pieces);
  cudaMalloc(&device, piece * pieces);
  memset(pinned, 1, piece * pieces);
  compare([&] { for (size_t at = 0; at < piece * pieces; at += piece) cudaMemcpy(device + at, pinned + at, piece, cudaMemcpyHostToDevice); },
          [&] { cudaMemcpy(device, pinned, piece * pieces, cudaMemcpyHostToDevice); });
  cudaFreeHost(pinned);
  cudaFree(device);
}
