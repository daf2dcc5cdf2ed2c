//! My program
#include <iostream>
#include <sycl/sycl.hpp>

int main() {
  const size_t n = 1024;
  sycl::queue q;
  sycl::buffer<float> x{n};

  q.submit([&](sycl::handler &h) {
    sycl::accessor out{x, h, sycl::write_only,
                       sycl::no_init};
    h.parallel_for<class twice>(n, [=](size_t i) {
      out[i] = 2.0f * i;
    });
  });
  sycl::host_accessor in{x, sycl::read_only};
  std::cout << in[1] << " " << in[n - 1] << "\n";
}
