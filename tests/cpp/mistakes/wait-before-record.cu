// expect errors: race
// expect finding: unrecorded_event
__global__ void bump(int *x) { x[threadIdx.x]++; }

int main() {
  int *x;
  cudaStream_t a, b;
  cudaEvent_t done;
  cudaMalloc(&x, 256);
  cudaMemset(x, 0, 256);
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  cudaEventCreate(&done);
  bump<<<1, 64, 0, a>>>(x);
  cudaStreamWaitEvent(b, done);
  cudaEventRecord(done, a);
  bump<<<1, 64, 0, b>>>(x);
  cudaFree(x);
}
