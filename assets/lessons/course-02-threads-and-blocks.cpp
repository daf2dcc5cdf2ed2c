//! Threads and blocks
//! In an `nd_range`, work-items come in work-groups of one size, so there are usually a few more than there are elements.
//!
//! Keep the spare work-items from writing past the end.
//@ show launch
//@ goal no errors
//@ goal prints "999"
//@ goal same work, memory, devices: Keep the job and the machine as they are
//@ hint Four groups of 256 are 1,024 work-items, and `y` has 1,000 elements.
//@ hint A work-item whose `i` is not below `n` should do nothing.
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 1000;

int main() {
  sycl::queue q;
  int *y = sycl::malloc_shared<int>(n, q);
  size_t all = (n + 255) / 256 * 256;
  sycl::nd_range<1> grid{all, 256};
  /// The global size must be a multiple of the group's, so it is rounded up.
  //@ predict finding
  q.parallel_for<class number>(grid, [=](auto it) {
    int i = it.get_global_id(0);
    y[i] = i;
  });
  q.wait();
  std::cout << y[n - 1] << "\n";
  sycl::free(y, q);
}
