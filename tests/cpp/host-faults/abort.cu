// expect errors: crash
// expect message: the program called `abort`
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [9]
// expect output: unfinished
#include <cstdio>
#include <cstdlib>
int main() {
  printf("unfinished");
  abort();
}
