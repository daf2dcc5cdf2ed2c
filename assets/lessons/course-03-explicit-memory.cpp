//! Allocate, copy, launch, copy back
//! A GPU has memory of its own. Most programs put their data there, run a kernel on it, and fetch the result.
//!
//! SYCL does not order commands that use such memory unless it is told to. Tell it.
//@ show program
//@ goal no race
//@ goal prints "2"
//@ goal same work, memory, devices: Keep the job and the machine as they are
//@ hint The kernel must follow the first copy, and the second copy the kernel.
//@ hint Make the queue with `sycl::property::queue::in_order{}`.
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 1024;

int main() {
  sycl::queue q;
  std::vector<float> h_x(n, 1);
  /// `d_x` points into the device's memory. The host may pass it on, but not read through it.
  auto *d_x = sycl::malloc_device<float>(n, q);
  /// This only submits the copy.
  q.copy(h_x.data(), d_x, n);
  /// A queue is out of order unless it is asked to be in order.
  //@ predict finding
  q.parallel_for<class bump>(n, [=](int i) {
    d_x[i] += 1;
  });
  q.copy(d_x, h_x.data(), n);
  /// The host waits for all three.
  q.wait();
  std::cout << h_x[0] << "\n";
  sycl::free(d_x, q);
}
