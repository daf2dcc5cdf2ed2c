// expect errors: unsupported
// expect message: cannot call the GPU runtime
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [8]
#include <cstdlib>
int main() {
  int values[] = {2, 1};
  qsort(values, 2, sizeof(int), [](const void *, const void *) {
    return (int)cudaDeviceSynchronize();
  });
}
