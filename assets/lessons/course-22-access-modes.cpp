//! Access modes and no_init
//! `write_only` still keeps the elements that a kernel does not write, so the old contents are copied in.
//!
//! This kernel writes them all. Say so, and save the copy.
//@ show runtime
//@ goal no needless_copy
//@ goal copies <= 2
//@ goal same output, work, memory, devices: Keep the job and the machine as they are
//@ hint An accessor can be given `sycl::no_init` after its mode.
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 4096;

int main() {
  sycl::queue q;
  std::vector<int> data(n, 9);
  sycl::buffer y{data};
  /// The runtime goes by the accessor's mode. It cannot see what the kernel will do.
  //@ predict copy
  q.submit([&](sycl::handler &h) {
    sycl::accessor out{y, h, sycl::write_only};
    h.parallel_for<class ramp>(n, [=](int i) {
      out[i] = i;
    });
  });
  sycl::host_accessor seen{y, sycl::read_only};
  std::cout << seen[3] << "\n";
}
