// expect errors: none
// expect output: made
// expect output: 1 dies at 11
// expect output: made
// expect output: 2 dies at 12
// expect output: made
// expect output: main has 10, and an address of its own: 1
// expect output: 5000000003 -2 1 ERANGE
// expect output: 0 dies at 10
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <thread>

thread_local int count = 10;
struct Owner {
  int id = 0;
  Owner() { puts("made"); }
  ~Owner() { printf("%d dies at %d\n", id, count); }
};
thread_local Owner owner;
std::atomic<long long> wide{5000000000};
std::atomic<signed char> narrow{-1};

int main() {
  int *theirs = nullptr;
  for (int id : {1, 2}) std::thread([&] { owner.id = id, count += id, wide += id, theirs = &count; }).join();
  owner.id = 0;
  printf("main has %d, and an address of its own: %d\n", count, theirs != &count);
  signed char expected = -1;
  bool swapped = narrow.compare_exchange_strong(expected, -2);
  strtol("99999999999999999999", nullptr, 10);
  printf("%lld %d %d %s\n", wide.load(), narrow.exchange(0), swapped, errno == ERANGE ? "ERANGE" : "no error");
}
