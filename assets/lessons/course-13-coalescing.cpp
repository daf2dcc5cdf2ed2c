//! Coalescing
//! The 32 work-items of a sub-group load together, and memory arrives in sectors of 32 bytes. Neighbours should want neighbouring bytes.
//!
//! Here neighbouring work-items are a whole row apart. Make each request need only four sectors.
//@ show launch
//@ goal sectors <= 4
//@ goal same output, work, memory, devices: Keep the job and the machine as they are
//@ hint In SYCL, the last index is the one that changes from one work-item to the next.
#include <sycl/sycl.hpp>
#include <iostream>
#include <numeric>

constexpr int n = 512;

int main() {
  sycl::queue q{sycl::property::queue::in_order{}};
  std::vector<int> h_m(n * n, 1);
  int *m = sycl::malloc_device<int>(n * n, q);
  q.copy(h_m.data(), m, n * n).wait();
  sycl::range<2> all{n, n};
  /// Each work-item's element lies in a sector of its own, so seven eighths of what moves is thrown away.
  //@ start
  q.parallel_for<class twice>(all, [=](auto at) {
    int row = at[1], column = at[0];
    m[row * n + column] *= 2;
  });
  q.copy(m, h_m.data(), n * n).wait();
  std::cout << std::reduce(h_m.begin(), h_m.end())
            << "\n";
  sycl::free(m, q);
}
