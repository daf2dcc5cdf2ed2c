// expect errors: limit
// expect message: the limit for output
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [7]
#include <cstdio>
char text[1 << 16];
int main() {
  for (;;) fwrite(text, 1, sizeof text, stdout);
}
