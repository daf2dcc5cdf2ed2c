//! Events between commands
//! Each submission gives an event, which a later command can wait for while the host goes on.
//!
//! Order the sum after both of its inputs, without stopping the host.
//@ show program
//@ goal no race
//@ goal prints "5"
//@ goal waits <= 1: Add no wait on the host
//@ goal same work, memory, devices: Keep the job and the machine as they are
//@ hint `add` waits for only one of the two fills.
//@ hint Several events go in braces: `{a, b}`.
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 256;

int main() {
  sycl::queue q;
  auto *x = sycl::malloc_device<int>(n, q);
  auto *y = sycl::malloc_shared<int>(n, q);
  /// The two fills need no order, and may overlap.
  sycl::event has_x = q.fill(x, 2, n);
  sycl::event has_y = q.fill(y, 3, n);
  /// The event before the kernel becomes an edge.
  //@ predict finding
  q.parallel_for<class add>(n, has_x, [=](int i) {
    y[i] += x[i];
  });
  q.wait();
  /// A race is a mistake even when the answer comes out right.
  std::cout << y[0] << "\n";
  sycl::free(x, q);
  sycl::free(y, q);
}
