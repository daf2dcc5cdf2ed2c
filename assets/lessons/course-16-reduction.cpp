//! Reductions
//! Atomic additions to one place are right, but they take turns. A group can add up its own share first, and then add once.
//@ show launch timeline
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 64 * 1024;

using Sum = sycl::atomic_ref<float,
    sycl::memory_order::relaxed,
    sycl::memory_scope::device>;

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  auto *sums = sycl::malloc_device<float>(2, q);
  sycl::nd_range<1> grid{n, 256};
  q.fill(sums, 0.0f, 2);
  /// 65,536 work-items queue up at one address.
  q.parallel_for<class each>(grid, [=](auto) {
    Sum{sums[0]} += 1;
  });
  q.wait();
  /// Each group adds up its 256 values first, so only 256 work-items reach the atomic.
  q.parallel_for<class tree>(grid, [=](auto it) {
    auto group = it.get_group();
    float part = sycl::reduce_over_group(
        group, 1.0f, sycl::plus<>());
    if (group.leader()) Sum{sums[1]} += part;
  });
  float both[2];
  q.copy(sums, both, 2).wait();
  /// The sums are the same. The times are not.
  std::cout << both[0] << " " << both[1] << "\n";
  sycl::free(sums, q);
}
