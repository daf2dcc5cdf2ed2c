// expect errors: deadlock
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  sycl::buffer<int> b{4};
  sycl::host_accessor seen{b};
  q.submit([&](sycl::handler &h) { h.fill(sycl::accessor{b, h}, 1); }).wait();
}
