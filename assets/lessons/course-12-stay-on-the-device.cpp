//! Keep data on the device
//! The link to the host is far slower than the device's own memory. A loop that copies in every round is mostly copying.
//!
//! Get the same result with one copy each way.
//@ show timeline
//@ goal copies <= 2
//@ goal same output, work, memory, devices: Keep the job and the machine as they are
//@ hint The host looks at `h_x` only after the loop.
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 64 * 1024;

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  std::vector<float> h_x(n, 1);
  auto *d_x = sycl::malloc_device<float>(n, q);
  for (int round = 0; round < 3; round++) {
    /// After the first round, the device has these very bytes already.
    q.copy(h_x.data(), d_x, n);
    /// The kernel is the short bar between the long ones.
    q.parallel_for<class twice>(n, [=](int i) {
      d_x[i] *= 2;
    });
    q.copy(d_x, h_x.data(), n);
  }
  q.wait();
  std::cout << h_x[0] << "\n";
  sycl::free(d_x, q);
}
