// expect errors: none
// expect finding: stand_in_device
// expect output: 28 8
#include <CL/sycl.hpp>

using namespace cl::sycl;

int main() {
  queue q{cpu_selector{}};
  buffer<cl_int, 1> totals{range<1>{2}};
  {
    auto start = totals.get_access<access::mode::discard_write>();
    start[0] = start[1] = 0;
  }
  q.submit([&](handler &cgh) {
    auto sums = totals.get_access<access::mode::atomic>(cgh);
    accessor<int, 1, access::mode::read_write, access::target::local> tile{range<1>{4}, cgh};
    cgh.parallel_for<class sum>(nd_range<1>{range<1>{8}, range<1>{4}}, [=](nd_item<1> it) {
      tile[it.get_local_id(0)] = it.get_global_id(0);
      it.barrier(access::fence_space::local_space);
      sums[0].fetch_add(tile[3 - it.get_local_id(0)]);
      atomic_fetch_add(sums[1], 1);
    });
  });
  auto seen = totals.get_access<access::mode::read>();
  std::cout << seen[0] << ' ' << seen[1] << std::endl;
}
