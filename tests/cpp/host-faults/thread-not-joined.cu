// expect errors: crash
// expect message: without being joined
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [7]
#include <thread>
int main() {
  std::thread worker([] {});
}
