//! Submitting returns at once
//! Submitting only puts a command in line. The host goes on, so a clock around a submission does not time the command.
//@ show timeline
#include <sycl/sycl.hpp>
#include <iostream>
#include <chrono>

constexpr int n = 4 * 1024 * 1024;

long long now_us() {
  using namespace std::chrono;
  auto now = steady_clock::now();
  return now.time_since_epoch() / 1us;
}

int main() {
  sycl::queue q;
  auto *h_x = sycl::malloc_host<float>(n, q);
  auto *d_x = sycl::malloc_device<float>(n, q);
  std::fill(h_x, h_x + n, 1);
  auto start = now_us();
  /// The copy takes about a third of a millisecond.
  //@ predict blocks
  sycl::event sent = q.copy(h_x, d_x, n);
  /// Only the cost of submitting has passed.
  std::cout << now_us() - start << " us\n";
  /// Here the host stands still until the copy ends.
  //@ predict blocks
  sent.wait();
  /// A clock times a command only with a wait before it stops.
  std::cout << now_us() - start << " us\n";
  sycl::free(h_x, q);
  sycl::free(d_x, q);
}
