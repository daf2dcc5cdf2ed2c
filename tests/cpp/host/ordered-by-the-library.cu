// expect errors: none
// expect no finding: leak
// expect output: once 7 7
// expect output: static 5 5, made 1
// expect output: shared 3
// expect output: barrier 20 10
// expect output: latch 30
#include <barrier>
#include <cstdio>
#include <latch>
#include <memory>
#include <mutex>
#include <thread>

std::once_flag flag;
int *made_once, makings;

int once() {
  std::call_once(flag, [] { cudaMallocManaged(&made_once, 4), *made_once = 7; });
  return *made_once;
}

int *singleton() {
  static int *only = [] {
    int *pinned;
    cudaMallocHost(&pinned, 4), *pinned = 5, makings++;
    return pinned;
  }();
  return only;
}

template <typename Body> void in_two_threads(Body body) {
  std::thread first(body, 0), second(body, 1);
  first.join(), second.join();
}

int main() {
  int seen[2], *pair;
  in_two_threads([&](int me) { seen[me] = once(); });
  printf("once %d %d\n", seen[0], seen[1]);
  in_two_threads([&](int me) { seen[me] = *singleton(); });
  printf("static %d %d, made %d\n", seen[0], seen[1], makings);

  cudaMallocManaged(&pair, 8);
  std::shared_ptr<int> owners[2] = {{pair, [](int *last) { printf("shared %d\n", last[0] + last[1]); }}};
  owners[1] = owners[0];
  in_two_threads([&](int me) { pair[me] = me + 1, owners[me].reset(); });

  std::barrier both(2);
  in_two_threads([&](int me) { pair[me] = 10 * (me + 1), both.arrive_and_wait(), seen[me] = pair[1 - me]; });
  printf("barrier %d %d\n", seen[0], seen[1]);

  std::latch done(1);
  in_two_threads([&](int me) {
    if (me) pair[0] = 30, done.count_down();
    else done.wait(), seen[0] = pair[0];
  });
  printf("latch %d\n", seen[0]);
  cudaFree(made_once), cudaFreeHost(singleton()), cudaFree(pair);
}
