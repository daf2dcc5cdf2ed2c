// expect errors: crash
// expect message: the standard library throws `std::invalid_argument` with message "stoi: no conversion"
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [6]
#include <string>
int main() {
  return std::stoi("many");
}
