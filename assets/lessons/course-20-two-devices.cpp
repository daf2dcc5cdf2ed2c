//! Several GPUs
//! Each device has a queue and memory of its own. A buffer follows the kernels that use it from one to the other.
//@ show runtime
//@ device gpu0 { like: h100, memory: 1 MiB }
//@ device gpu1 { like: h100, memory: 1 MiB }
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 64 * 1024;

void bump(sycl::queue &q, sycl::buffer<int> &b) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor x{b, h};
    h.parallel_for<class add>(n, [=](int i) {
      x[i] += 1;
    });
  });
}

int main() {
  auto gpus = sycl::device::get_devices();
  sycl::queue q0{gpus[0]}, q1{gpus[1]};
  std::vector<int> data(n, 0);
  sycl::buffer x{data};
  /// The buffer is copied to gpu0.
  bump(q0, x);
  /// These devices share no context, so the buffer crosses by way of the host.
  //@ predict copy
  bump(q1, x);
  /// It is on gpu1 already.
  //@ predict copy
  bump(q1, x);
  sycl::host_accessor seen{x, sycl::read_only};
  std::cout << seen[0] << "\n";
}
