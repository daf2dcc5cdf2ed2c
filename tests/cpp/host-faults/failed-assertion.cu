// expect errors: assertion
// expect message: `argc == 2` is false
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [6]
#include <cassert>
int main(int argc, char **) {
  assert(argc == 2);
}
