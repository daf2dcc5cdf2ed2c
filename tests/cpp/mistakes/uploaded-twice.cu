// The same table is uploaded in each round, though nothing has changed it.
// expect errors: none
// expect finding: repeated_transfer
#include <cuda_runtime.h>
#include <vector>

__global__ void add(const int *table, int *sum) { sum[threadIdx.x] += table[threadIdx.x]; }

int main() {
  std::vector<int> host(1 << 16, 1);
  int *table, *sum;
  cudaMalloc(&table, 1 << 18);
  cudaMalloc(&sum, 128);
  cudaMemset(sum, 0, 128);
  for (int round = 0; round < 3; round++) {
    cudaMemcpy(table, host.data(), 1 << 18, cudaMemcpyHostToDevice);
    add<<<1, 32>>>(table, sum);
  }
  cudaFree(table);
  cudaFree(sum);
}
