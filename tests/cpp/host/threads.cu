// expect errors: none
#include <atomic>
#include <barrier>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <mutex>
#include <pthread.h>
#include <semaphore.h>
#include <shared_mutex>
#include <stdexcept>
#include <thread>
#include <vector>
using namespace std::chrono_literals;

int main() {
  std::mutex guard;
  std::condition_variable changed;
  int turn = 0;
  std::vector<std::thread> players;
  for (int me = 2; me >= 0; me--) players.emplace_back([&, me] {
    std::unique_lock lock(guard);
    changed.wait(lock, [&] { return turn == me; });
    printf("turn %d\n", turn++);
    changed.notify_all();
  });
  for (auto &player : players) player.join();

  auto start = std::chrono::steady_clock::now();
  auto waited = [&] { return (long)((std::chrono::steady_clock::now() - start) / 1ms); };
  std::unique_lock lock(guard);
  bool timed_out = changed.wait_for(lock, 20ms) == std::cv_status::timeout;
  printf("timed out: %d, after %ld ms\n", timed_out, waited());
  std::thread([&] { printf("try_lock: %d\n", guard.try_lock()); }).join();
  lock.unlock();

  auto slow = std::async(std::launch::async, [] { std::this_thread::sleep_for(1s); return 6; });
  auto lazy = std::async(std::launch::deferred, [] { std::this_thread::sleep_for(1s); return 7; });
  auto failing = std::async(std::launch::async, []() -> int { throw std::runtime_error("from a thread"); });
  int product = lazy.get() * slow.get();
  printf("%d, after %ld ms\n", product, waited());
  try { failing.get(); } catch (const std::exception &error) { puts(error.what()); }
  std::async(std::launch::async, [] { std::this_thread::sleep_for(1ms); puts("awaited by the future's death"); });

  std::atomic<int> flag{0}, sum{0};
  std::once_flag once;
  std::recursive_mutex again;
  std::shared_mutex shared;
  std::barrier meeting(4);
  {
    std::vector<std::jthread> spinners;
    for (int i = 0; i < 4; i++) spinners.emplace_back([&] {
      while (!flag) {}
      std::call_once(once, [] { std::this_thread::sleep_for(1ms); puts("once"); });
      std::shared_lock reading(shared);
      meeting.arrive_and_wait();
      std::scoped_lock both(again, guard);
      std::lock_guard twice(again);
      sum += 10;
    });
    std::this_thread::sleep_for(1ms);
    flag = 1;
  }
  printf("sum %d\n", sum.load());

  static sem_t ready;
  sem_init(&ready, 0, 0);
  pthread_t thread;
  void *result;
  pthread_create(&thread, nullptr, [](void *text) { sem_wait(&ready); return text; }, (void *)"joined");
  sem_post(&ready);
  pthread_join(thread, &result);
  puts((char *)result);

  // None of these keeps the program from ending.
  static std::mutex kept;
  static std::condition_variable never;
  std::thread([] { std::unique_lock lock(kept); never.wait(lock); }).detach();
  std::thread([] { for (;;) {} }).detach();
  std::this_thread::sleep_for(1us);
  kept.lock();
  std::thread([] { kept.lock(); puts("too late"); }).detach();
  std::this_thread::sleep_for(1us);
}
