// expect errors: none
// expect report: [c["line"] for c in r["commands"] if c["kind"] == "fill"] == [9]
int main(int argc, char **) {
  char *device;
  cudaMalloc(&device, 4);
  if (argc > 1)
    cudaMemset(device, 1, 4);
  else
    cudaMemset(device, 2, 3);
  cudaFree(device);
}
