// expect errors: none
// expect output: 1 0
// expect output: 900
//@ define NDEBUG
// Precompiled headers hold macros of both kinds: the C library's, and those of the language's compiler.
#include <cassert>
#include <iostream>

__global__ void show() {
  assert(false);
#ifdef __CUDA_ARCH__
  printf("%d\n", __CUDA_ARCH__);
#endif
}

int main() {
#if defined(_GNU_SOURCE) && defined(__CUDACC__) && defined(NDEBUG) && !defined(__HIPCC__) && !defined(__CUDA_ARCH__)
  std::cout << __CUDACC__ << " " << __CUDACC_VER_MINOR__ << std::endl;
#endif
  show<<<1, 1>>>();
  cudaDeviceSynchronize();
}
