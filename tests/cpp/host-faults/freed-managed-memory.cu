// expect errors: use_after_free
// expect message: writes `x`, which line 7 freed
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [8]
int main() {
  int *x;
  cudaMallocManaged(&x, 64);
  cudaFree(x);
  x[0] = 1;
}
