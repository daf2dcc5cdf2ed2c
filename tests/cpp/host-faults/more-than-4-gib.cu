// expect errors: limit
// expect message: there is no room for it
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [7]
#include <cstdlib>
int main() {
  for (;;)
    if (!malloc(1 << 30)) return 1;
}
