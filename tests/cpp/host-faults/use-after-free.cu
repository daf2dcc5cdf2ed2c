// expect errors: use_after_free
// expect message: reads `values`, which line 8 freed
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [9]
#include <vector>
int main() {
  std::vector<int> values(4, 1);
  int *first = values.data();
  values.resize(4000);
  return *first;
}
