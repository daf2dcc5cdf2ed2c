//! Managed memory
//! A shared allocation has one address for the host and the device. Its pages move to whichever touches them, a fault at a time.
//!
//! Bring the pages over before the kernel needs them.
//@ show timeline
//@ goal kernel_time <= 20 us
//@ goal same output, work, memory, devices: Keep the job and the machine as they are
//@ hint Click the kernel to see what its time is made of.
//@ hint Try `q.prefetch(x, n * sizeof(float))` before the kernel.
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 256 * 1024;

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  /// It takes none of the device's memory yet.
  auto *x = sycl::malloc_shared<float>(n, q);
  std::fill(x, x + n, 1);
  /// The host has just written every page, so they are all on the host.
  q.parallel_for<class bump>(n, [=](int i) {
    x[i] += 1;
  });
  q.wait();
  /// Reading one element brings back only the pages around it.
  std::cout << x[0] << "\n";
  sycl::free(x, q);
}
