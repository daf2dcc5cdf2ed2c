// expect errors: none
// expect output: freed 3
// An allocation is no access, so memory that nothing has used can be freed without a wait.
#include <cstdio>

__global__ void nap() { __nanosleep(1000000); }

int main() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  int *idle, *behind, *first, *reused, freed = 0;
  cudaMallocAsync(&idle, 1024, stream);
  freed += cudaFree(idle) == cudaSuccess;

  // The stream has not reached these allocations when they are freed.
  nap<<<1, 1, 0, stream>>>();
  cudaMallocAsync(&behind, 1024, stream);
  freed += cudaFree(behind) == cudaSuccess;
  cudaMallocAsync(&first, 4096, stream);
  cudaFreeAsync(first, stream);
  cudaMallocAsync(&reused, 4096, stream);
  freed += cudaFree(reused) == cudaSuccess;

  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
  printf("freed %d\n", freed);
}
