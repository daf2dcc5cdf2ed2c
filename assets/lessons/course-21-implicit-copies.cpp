//! Buffers and implicit copies
//! A buffer is data with no fixed place. Each kernel says which buffers it uses, and the runtime makes the copies.
//@ show runtime
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 1024;

void bump(sycl::queue &q, sycl::buffer<int> &b) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor x{b, h, sycl::read_write};
    h.parallel_for<class add>(n, [=](int i) {
      x[i] += 1;
    });
  });
}

int main() {
  sycl::queue q;
  std::vector<int> data(n, 1);
  /// The buffer takes charge of the vector's contents. Nothing is on the device yet.
  sycl::buffer x{data};
  /// The accessor asks for `x` on the device.
  //@ predict copy
  bump(q, x);
  /// The same request again.
  //@ predict copy
  bump(q, x);
  /// A host accessor asks for `x` on the host, and waits until it is there.
  sycl::host_accessor seen{x, sycl::read_only};
  std::cout << seen[0] << "\n";
}
