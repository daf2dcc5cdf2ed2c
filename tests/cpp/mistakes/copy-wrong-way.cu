// expect errors: none
// expect message: its kind says that the destination is on a device, but `host` is the host's own
int main() {
  int *device, host[8] = {};
  cudaMalloc(&device, sizeof host);
  cudaMemcpy(host, device, sizeof host, cudaMemcpyHostToDevice);
  cudaFree(device);
}
