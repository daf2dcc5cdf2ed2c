// expect errors: out_of_bounds
// expect message: writes element 10 of `b`, which has 10 elements
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [8]
#include <cstdlib>
int main() {
  float *a = (float *)malloc(4), *b = (float *)malloc(10 * sizeof(float));
  for (int i = 0; i <= 10; i++)
    b[i] = i;
}
