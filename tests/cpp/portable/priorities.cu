// expect errors: none
// expect report: [c["label"] for c in sorted((c for c in r["commands"] if c["kind"] == "kernel"), key=lambda c: c["start_ns"])] == ["first", "urgent", "usual"]
//@ device gpu0 { like: h100, concurrent_kernels: 1 }
__global__ void first() { __nanosleep(500000); }
__global__ void usual() {}
__global__ void urgent() {}

int main() {
  int least, greatest;
  cudaStream_t a, b, c;
  cudaDeviceGetStreamPriorityRange(&least, &greatest);
  cudaStreamCreate(&a);
  cudaStreamCreateWithPriority(&b, cudaStreamDefault, least);
  cudaStreamCreateWithPriority(&c, cudaStreamDefault, greatest);
  first<<<1, 1, 0, a>>>();
  usual<<<1, 1, 0, b>>>();
  urgent<<<1, 1, 0, c>>>();
  cudaDeviceSynchronize();
}
