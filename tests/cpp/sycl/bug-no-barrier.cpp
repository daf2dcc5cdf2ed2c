// expect errors: kernel_race
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  sycl::buffer<int> b{64};
  q.submit([&](sycl::handler &h) {
    sycl::accessor out{b, h, sycl::write_only, sycl::no_init};
    sycl::local_accessor<int> tile{64, h};
    h.parallel_for(sycl::nd_range<1>{64, 64}, [=](sycl::nd_item<1> it) {
      const int i = it.get_local_id(0);
      tile[i] = i;
      out[i] = tile[63 - i];
    });
  });
}
