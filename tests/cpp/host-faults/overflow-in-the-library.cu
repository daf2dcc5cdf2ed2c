// expect errors: out_of_bounds
// expect message: writes byte 4 of `name`, which has 4 bytes
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [8]
#include <cstdio>
#include <vector>
int main(int, char **argv) {
  std::vector<char> name(4);
  sprintf(name.data(), "%s!", argv[0]);
}
