// expect errors: none
// expect report: sorted((f["code"], f["line"]) for f in r["findings"] if f["code"] in ("false_dependency", "needless_copy")) == [("false_dependency", 15), ("needless_copy", 11)]
// expect output: 5 2
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  std::vector<int> input(64, 5), first(64);
  sycl::buffer in{input}, a{first};
  sycl::buffer<int> b{64};
  q.submit([&](sycl::handler &h) {
    sycl::accessor from{in, h, sycl::read_only}; sycl::accessor to{a, h, sycl::write_only};
    h.parallel_for(64, [=](auto i) { to[i] = from[i]; });
  });
  q.submit([&](sycl::handler &h) {
    sycl::accessor from{in, h}, to{b, h, sycl::no_init};
    h.parallel_for(64, [=](auto i) { to[i] = from[i] / 2; });
  });
  std::cout << sycl::host_accessor{a}[0] << ' ' << sycl::host_accessor{b}[0] << '\n';
}
