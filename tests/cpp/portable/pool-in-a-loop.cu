// expect errors: none
// expect no finding: uninitialised_read
// expect output: 1 address, sum 1770
// Nothing waits in the loop, so each round gets memory whose free is still in the stream.
#include <cstdio>

__global__ void set(int *x, int value) { __nanosleep(100000); *x = value; }

int main() {
  int *results, *previous = nullptr, addresses = 0, sum = 0;
  cudaMallocHost(&results, 60 * sizeof(int));
  for (int round = 0; round < 60; round++) {
    int *scratch;
    cudaMallocAsync(&scratch, 100 << 20, 0);
    addresses += scratch != previous;
    previous = scratch;
    set<<<1, 1>>>(scratch, round);
    cudaMemcpyAsync(results + round, scratch, sizeof(int), cudaMemcpyDeviceToHost);
    cudaFreeAsync(scratch, 0);
  }
  cudaDeviceSynchronize();
  for (int round = 0; round < 60; round++) sum += results[round];
  printf("%d address, sum %d\n", addresses, sum);
  cudaFreeHost(results);
}
