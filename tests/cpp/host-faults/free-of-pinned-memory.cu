// expect errors: crash
// expect message: Free it with `cudaFree`, or `cudaFreeHost`
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [8]
#include <cstdlib>
int main() {
  int *x;
  cudaMallocHost(&x, 64);
  free(x);
}
