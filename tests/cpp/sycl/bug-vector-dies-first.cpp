// expect errors: use_after_free
#include <sycl/sycl.hpp>

sycl::buffer<int> make() {
  std::vector<int> values(16);
  return sycl::buffer{values};
}

int main() {
  sycl::buffer b = make();
  sycl::queue{}.submit([&](sycl::handler &h) { h.fill(sycl::accessor{b, h}, 1); });
}
