// expect errors: crash
// expect message: nothing catches the `std::runtime_error` that is thrown here: too small
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [6]
#include <stdexcept>
void check(int n) {
  if (n < 5) throw std::runtime_error("too small");
}
int main(int argc, char **) {
  try { check(argc); } catch (int) {}
}
