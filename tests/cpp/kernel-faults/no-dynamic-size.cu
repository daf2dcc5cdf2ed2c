// expect errors: out_of_bounds
// expect message: element 0 of `tile`, which has 0 elements. Its size is the launch's third parameter
__global__ void stage(int *x) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = x[0];
}

int main() {
  int *x;
  cudaMalloc(&x, 4096);
  cudaMemset(x, 0, 4096);
  stage<<<1, 8>>>(x);
  cudaDeviceSynchronize();
  cudaFree(x);
}
