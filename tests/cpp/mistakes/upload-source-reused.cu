// expect errors: race
int main() {
  int *device, *pinned;
  cudaMalloc(&device, 2 * sizeof(int));
  cudaMallocHost(&pinned, sizeof(int));
  for (int i = 0; i < 2; i++) {
    *pinned = i;
    cudaMemcpyAsync(device + i, pinned, sizeof(int), cudaMemcpyHostToDevice);
  }
  cudaFree(device);
  cudaFreeHost(pinned);
}
