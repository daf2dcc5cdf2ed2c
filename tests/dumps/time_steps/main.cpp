// 500 launches of one kernel, so a thousand dumps. Nodes, allocations and buffers all reuse addresses.
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q{sycl::cpu_selector_v};
  sycl::buffer<int> field{16};
  for (int round = 0; round < 5; round++) {
    sycl::buffer<int> scratch{16};
    for (int step = 0; step < 100; step++) {
      q.submit([&](sycl::handler &h) {
        sycl::accessor a{field, h, sycl::read_write};
        sycl::accessor b{scratch, h, sycl::write_only, sycl::no_init};
        h.parallel_for<class Step>(16, [=](sycl::id<1> i) { b[i] = a[i]++; });
      });
    }
    q.wait();
  }
}
