// Fills, explicit copies, a sub-buffer, and kernels that are unnamed, templated or range-rounded.
#include <sycl/sycl.hpp>

#include <vector>

namespace solver {
template <typename T, int Tile> class Smooth;
}

int main() {
  sycl::queue q{sycl::cpu_selector_v};
  std::vector<float> result(4099);
  sycl::buffer<float> a{4099}, b{4099};
  sycl::buffer<float> part{a, sycl::id<1>{1024}, sycl::range<1>{1024}};
  q.submit([&](sycl::handler &h) { h.fill(sycl::accessor{a, h, sycl::write_only, sycl::no_init}, 1.0f); });
  q.submit([&](sycl::handler &h) {
    sycl::accessor x{part, h, sycl::read_write};
    h.parallel_for(1024, [=](sycl::id<1> i) { x[i] += 1; });
  });
  q.submit([&](sycl::handler &h) {
    h.copy(sycl::accessor{a, h, sycl::read_only}, sycl::accessor{b, h, sycl::write_only});
  });
  q.submit([&](sycl::handler &h) {
    sycl::accessor x{b, h, sycl::read_write};
    h.parallel_for<solver::Smooth<float, 16>>(4099, [=](sycl::id<1> i) { x[i] /= 2; });
  });
  q.submit([&](sycl::handler &h) {
    sycl::accessor x{b, h, sycl::read_write};
    h.parallel_for(4099, [=](sycl::id<1> i) { x[i] -= 1; });
  });
  q.submit([&](sycl::handler &h) { h.update_host(sycl::accessor{b, h, sycl::read_only}); });
  q.submit([&](sycl::handler &h) { h.copy(sycl::accessor{b, h, sycl::read_only}, result.data()); }).wait();
}
