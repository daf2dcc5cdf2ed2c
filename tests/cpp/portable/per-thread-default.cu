// expect errors: none
// expect output: ready: 1 0
//@ define CUDA_API_PER_THREAD_DEFAULT_STREAM=1
#include <cstdio>

__global__ void slow() { __nanosleep(500000); }

int main() {
  cudaStream_t other;
  cudaStreamCreate(&other);
  slow<<<1, 1, 0, other>>>();
  int own = cudaStreamQuery(0) == cudaSuccess, legacy = cudaStreamQuery(cudaStreamLegacy) == cudaSuccess;
  printf("ready: %d %d\n", own, legacy);
}
