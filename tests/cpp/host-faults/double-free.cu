// expect errors: double_free
// expect message: `p` was freed already, on line 7
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [8]
#include <cstdlib>
int main() {
  void *p = malloc(8);
  free(p);
  free(p);
}
