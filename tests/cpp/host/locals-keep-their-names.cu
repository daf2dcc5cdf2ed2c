// expect errors: none
// expect report: [f["line"] for f in r["findings"] if "`back`" in f["message"]] == [13]
void upload(float *device) {
  float local[4] = {};
  cudaMemcpy(device, local, 16, cudaMemcpyHostToDevice);
}

int main() {
  float *device;
  cudaMalloc(&device, 16);
  upload(device);
  float back[4];
  cudaMemcpy(back, device, 16, cudaMemcpyDeviceToHost);
  cudaFree(device);
}
