//! Local memory and barriers
//! The work-items of a group can pass values through local memory. They do not run in step, so they must agree on when.
//!
//! Keep each one from reading before its partner has written.
//@ show launch
//@ goal no kernel_race
//@ goal prints "127"
//@ goal same work, memory, devices: Keep the job and the machine as they are
//@ goal keeps "= tile[n - 1 - i]": Still read the partner's element
//@ hint `sycl::group_barrier(it.get_group())` holds each work-item until the whole group has reached it.
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 128;

int main() {
  sycl::queue q;
  int *y = sycl::malloc_shared<int>(n, q);
  sycl::nd_range<1> grid{n, n};
  /// Work-item 0 reads what work-item 127 writes.
  //@ predict finding
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<int> tile{n, h};
    h.parallel_for<class flip>(grid, [=](auto it) {
      int i = it.get_local_id(0);
      tile[i] = i;
      y[i] = tile[n - 1 - i];
    });
  });
  q.wait();
  std::cout << y[0] << "\n";
  sycl::free(y, q);
}
