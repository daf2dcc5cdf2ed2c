// expect errors: none
// expect output: slept 2.000 s by every clock
// expect output: computing takes time: 1
// expect output: spun for 1.0 s
// expect output: 2025-01-01
// expect output: chance varies: 1
// expect report: 3.0e9 < r["simulated_ns"] < 3.1e9
#include <chrono>
#include <cstdio>
#include <ctime>
#include <random>
#include <sys/time.h>
#include <unistd.h>

double wall() { timeval now; gettimeofday(&now, nullptr); return now.tv_sec - 1.7e9 + now.tv_usec * 1e-6; }
double steady() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }
double ticks() { return (double)clock() / CLOCKS_PER_SEC; }

int main() {
  double before[] = {wall(), steady(), ticks()};
  sleep(1), usleep(1000000);
  double slept[] = {wall() - before[0], steady() - before[1], ticks() - before[2]};
  if (fabs(slept[0] - slept[1]) + fabs(slept[1] - slept[2]) < 1e-4) printf("slept %.3f s by every clock\n", slept[0]);

  double start = steady();
  for (volatile int i = 0; i < 1000000; i++) {}
  printf("computing takes time: %d\n", steady() - start > 1e-3 && steady() - start < 1e-2);
  for (start = steady(); steady() - start < 1;) {}
  printf("spun for %.1f s\n", steady() - start);

  char date[16];
  time_t now = time(nullptr);
  strftime(date, sizeof date, "%F", localtime(&now));
  puts(date);
  std::random_device device;
  printf("chance varies: %d\n", device() != device());
}
