// expect errors: none
// expect finding: uninitialised_read
__global__ void bump(int *x) { x[threadIdx.x]++; }

int main() {
  int *x;
  cudaMalloc(&x, 64 * sizeof(int));
  cudaMemset(x, 0, 64);
  bump<<<1, 64>>>(x);
  cudaFree(x);
}
