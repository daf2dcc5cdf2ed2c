// expect errors: race
__global__ void bump(int *x) { x[threadIdx.x]++; }

int main() {
  int *x;
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMalloc(&x, 256);
  cudaMemset(x, 0, 256);
  bump<<<1, 64, 0, stream>>>(x);
  cudaFree(x);
}
