// expect errors: none
// expect message: thread 8 of block 0 reads element 8 of `from`, which nothing has written
// expect message: atomically updates element 0 of `total`, which nothing has written
// expect report: [f["code"] for f in r["findings"]] == ["uninitialised_read"] * 2
__global__ void add(int *from) {
  __shared__ int total;
  int value = from[threadIdx.x];
  atomicAdd(&total, value);
}

int main() {
  int *x;
  cudaMalloc(&x, 64);
  cudaMemset(x, 0, 32);
  add<<<1, 16>>>(x);
  cudaDeviceSynchronize();
  cudaFree(x);
}
