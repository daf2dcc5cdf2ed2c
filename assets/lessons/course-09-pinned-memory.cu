//! Pinned memory
//! A GPU can copy only from host memory that is pinned in place. Any other memory goes through a staging buffer first.
//@ show timeline
#include <cuda_runtime.h>
#include <cstdio>
#include <cstring>

constexpr int bytes = 4 * 1024 * 1024;
char pageable[bytes];

int main() {
  char *pinned, *d_x;
  cudaMalloc(&d_x, bytes);
  /// Pinning takes far longer than one copy saves, so pin once and use the memory often.
  cudaMallocHost(&pinned, bytes);
  memset(pinned, 0, bytes);
  /// This array is ordinary memory, which the system may move.
  //@ predict route
  cudaMemcpy(d_x, pageable, bytes,
             cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  memset(pinned, 1, bytes);
  /// The same number of bytes, from pinned memory. Compare the two bars.
  //@ predict route
  cudaMemcpy(d_x, pinned, bytes,
             cudaMemcpyHostToDevice);
  cudaFreeHost(pinned);
  cudaFree(d_x);
}
