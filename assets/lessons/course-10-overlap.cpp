//! Overlap copy and compute
//! Copy engines and compute units are separate hardware, so one half can be copied in while the other is worked on.
//!
//! The events say all that must be ordered, but the queue orders more. Make the halves overlap.
//@ show program timeline
//@ device gpu0 { like: laptop, memory: 64 MiB }
//@ goal device_time <= 250 us
//@ goal no race
//@ goal same output, work, memory, devices: Keep the job and the machine as they are
//@ hint An in-order queue does one thing at a time.
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 256 * 1024;

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  auto *h_x = sycl::malloc_host<float>(2 * n, q);
  auto *d_x = sycl::malloc_device<float>(2 * n, q);
  for (int i = 0; i < 2 * n; i++) h_x[i] = i % 8;
  for (int at : {0, n}) {
    float *x = d_x + at;
    /// A copy overlaps with other work only if its host end is pinned.
    sycl::event e = q.copy(h_x + at, x, n);
    e = q.parallel_for<class square>(n, e,
        [=](int i) { x[i] *= x[i]; });
    /// While this half goes back, the other could be on its way in.
    q.copy(x, h_x + at, n, e);
  }
  q.wait();
  std::cout << h_x[7] + h_x[n + 7] << "\n";
  sycl::free(d_x, q);
  sycl::free(h_x, q);
}
