#include "timing.h"

const size_t bytes = 16 << 20;

double read_back(bool prefetch) {
  char *x;
  cudaMallocManaged(&x, bytes);
  cudaMemPrefetchAsync(x, bytes, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0);
  cudaMemset(x, 1, bytes);
  volatile long total = 0;
  double took = microseconds([&] {
    if (prefetch) cudaMemPrefetchAsync(x, bytes, cudaMemLocation{cudaMemLocationTypeHost, 0}, 0);
    cudaDeviceSynchronize();
    for (size_t at = 0; at < bytes; at += 4096) total = total + x[at];
  });
  cudaFree(x);
  return took;
}

int main() {
  read_back(true);
  double faults = read_back(false), prefetched = read_back(true);
  printf("%.1f %.1f %.3f\n", faults, prefetched, faults / prefetched);
}
