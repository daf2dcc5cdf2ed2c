// expect errors: wrong_device
// expect message: reads `d_a` on the host, but it is device memory. Copy it with `cudaMemcpy`
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [8]
#include <cstdio>
int main() {
  float *d_a;
  cudaMalloc(&d_a, 64);
  printf("%f\n", d_a[3]);
}
