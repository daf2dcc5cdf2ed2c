// expect errors: out_of_bounds
// expect message: on line 10, work-item 100 of work-group 0 writes element 100 of `b`
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  sycl::buffer<int> b{100};
  q.submit([&](sycl::handler &h) {
    sycl::accessor a{b, h};
    h.parallel_for(128, [=](auto i) { a[i] = 1; });
  });
  q.wait_and_throw();
}
