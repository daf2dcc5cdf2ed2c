// expect errors: deadlock
// expect message: nothing will notify
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [10]
#include <condition_variable>
#include <mutex>
int main() {
  std::mutex guard;
  std::condition_variable never;
  std::unique_lock lock(guard);
  never.wait(lock);
}
