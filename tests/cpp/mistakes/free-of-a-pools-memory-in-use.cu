// expect errors: use_after_free
// expect message: nothing orders that before its free on line 12
// expect report: [f["line"] for f in r["findings"] if f["code"] == "use_after_free"] == [11]
// Freeing a pool's memory waits for nothing, so the program must wait for its users.

int main() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  int *scratch;
  cudaMallocAsync(&scratch, 1024, stream);
  cudaMemsetAsync(scratch, 0, 1024, stream);
  cudaFree(scratch);
  cudaStreamSynchronize(stream);
}
