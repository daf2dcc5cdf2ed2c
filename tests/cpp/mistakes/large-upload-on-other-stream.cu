// expect errors: race
// The call holds the host up while it stages, but its copy may still be under way when it returns.
#include <cstdlib>

__global__ void bump(char *x) { x[threadIdx.x]++; }

int main() {
  const int bytes = 4 << 20;
  char *device, *host = (char *)calloc(bytes, 1);
  cudaStream_t upload, compute;
  cudaStreamCreate(&upload);
  cudaStreamCreate(&compute);
  cudaMalloc(&device, bytes);
  cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, upload);
  bump<<<1, 32, 0, compute>>>(device + bytes - 32);
  cudaFree(device);
}
