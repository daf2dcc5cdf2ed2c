// expect errors: wrong_device
// expect message: DeviceEnablePeerAccess
//@ device gpu0 { like: h100, memory: 64 MiB }
//@ device gpu1 { like: h100, memory: 64 MiB }
__global__ void fill(int *x) { x[threadIdx.x] = 1; }

int main() {
  int *x;
  cudaMalloc(&x, 256);
  cudaSetDevice(1);
  fill<<<1, 64>>>(x);
  cudaDeviceSynchronize();
}
