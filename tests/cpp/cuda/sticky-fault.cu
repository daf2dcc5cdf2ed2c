// expect errors: crash
// expect no finding: leak
#include <cstdio>

#define SAY(call) (printf("%s: ", #call), puts(cudaGetErrorName(call)), cudaGetLastError())
#include <cassert>

__global__ void fail(int *x) { for (int i = 0; i < 40; i++) __nanosleep(500000); *x = 1; }
__global__ void nothing() {}

int main() {
  int *x, host, count;
  cudaStream_t stream;
  cudaMalloc(&x, sizeof *x);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  fail<<<1, 1>>>(nullptr);
  SAY(cudaGetLastError());
  SAY(cudaMemcpy(&host, x, sizeof host, cudaMemcpyDeviceToHost));
  SAY(cudaGetLastError());
  SAY(cudaPeekAtLastError());
  SAY(cudaDeviceSynchronize());
  SAY(cudaStreamQuery(stream));
  SAY(cudaMemset(x, 0, sizeof *x));
  SAY(cudaStreamCreate(&stream));
  SAY(cudaFree(x));
  SAY(cudaMalloc(&x, sizeof *x));
  nothing<<<1, 1>>>();
  SAY(cudaGetLastError());
  SAY(cudaGetDeviceCount(&count));
  SAY(cudaGetDevice(&count));
  SAY(cudaSetDevice(0));
  cudaDeviceProp properties;
  SAY(cudaGetDeviceProperties(&properties, 0));
  SAY(cudaDeviceReset());
}
