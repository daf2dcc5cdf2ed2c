// expect errors: crash
// expect message: the stack overflowed
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [5]
#include <cstdio>
int main() {
  float values[10000000];
  printf("%p\n", values);
}
