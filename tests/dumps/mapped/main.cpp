// With unified host memory, the host's and the device's allocations are linked and the buffer moves by map and unmap.
#include <sycl/sycl.hpp>

#include <iostream>
#include <vector>

int main() {
  sycl::queue q{sycl::cpu_selector_v};
  std::vector<int> data(16, 1);
  sycl::buffer<int> buffer{data.data(), 16};
  q.submit([&](sycl::handler &h) {
    sycl::accessor a{buffer, h, sycl::read_write};
    h.parallel_for<class Before>(16, [=](sycl::id<1> i) { a[i] += 1; });
  });
  sycl::host_accessor{buffer, sycl::read_write}[0] += 10;
  q.submit([&](sycl::handler &h) {
    sycl::accessor a{buffer, h, sycl::read_write};
    h.parallel_for<class After>(16, [=](sycl::id<1> i) { a[i] *= 2; });
  });
  std::cout << sycl::host_accessor{buffer, sycl::read_only}[0] << '\n'; // 24
}
