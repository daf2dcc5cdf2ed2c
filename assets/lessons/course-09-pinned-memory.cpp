//! Pinned memory
//! A GPU can copy only from host memory that is pinned in place. Any other memory goes through a staging buffer first.
//@ show timeline
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 1024 * 1024;

int main() {
  sycl::queue q;
  std::vector<int> pageable(n, 1);
  int *d_x = sycl::malloc_device<int>(n, q);
  /// Pinning takes far longer than one copy saves, so pin once and use the memory often.
  int *pinned = sycl::malloc_host<int>(n, q);
  std::fill(pinned, pinned + n, 2);
  /// A vector is ordinary memory, which the system may move.
  //@ predict route
  q.copy(pageable.data(), d_x, n).wait();
  /// The same number of bytes, from pinned memory. Compare the two bars.
  //@ predict route
  q.copy(pinned, d_x, n).wait();
  sycl::free(pinned, q);
  sycl::free(d_x, q);
}
