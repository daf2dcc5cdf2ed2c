// expect errors: none
// expect finding: failed_call
// expect output: uneven: nd_range
// expect output: too wide: nd_range
// expect output: too many: nd_range
// expect output: past the end: invalid
// expect output: past the end on the host: invalid
// expect output: reading nothing: invalid
// expect output: two actions: invalid
// expect output: not required: kernel_argument
// expect output: local with a range: kernel_argument
// expect output: too much local: memory_allocation
// expect output: gaps: invalid
// expect output: another size: invalid
// expect output: null copy: invalid
// expect output: not profiled: invalid
// expect output: no such property: invalid
// expect output: two platforms: invalid
// expect output: no CPU: runtime
// expect output: too large a buffer: memory_allocation
// expect output: null: 1 1
// expect output: still works: 3
//@ device gpu0 { memory: 1 MiB }
//@ device gpu1 { memory: 1 MiB }
#include <iostream>
#include <sycl/sycl.hpp>
using namespace sycl;

template <class Attempt> void refuse(const char *what, Attempt attempt) {
  const char *code = "nothing";
  try {
    attempt();
  } catch (const exception &error) {
    code = error.code() == errc::nd_range            ? "nd_range"
           : error.code() == errc::invalid           ? "invalid"
           : error.code() == errc::kernel_argument   ? "kernel_argument"
           : error.code() == errc::memory_allocation ? "memory_allocation"
           : error.code() == errc::runtime           ? "runtime"
                                                     : error.what();
  }
  std::cout << what << ": " << code << '\n';
}

int main() {
  queue q;
  buffer<int> b{8};
  buffer<int, 2> square{{4, 4}};
  const auto idle = [](auto) {};
  const auto submitting = [&](auto group) { return [&q, group] { q.submit(group); }; };
  refuse("uneven", [&] { q.parallel_for(nd_range<1>{10, 4}, idle); });
  refuse("too wide", [&] { q.parallel_for(nd_range<2>{{64, 64}, {64, 64}}, idle); });
  refuse("too many", [&] { q.parallel_for(range{1ULL << 33}, idle); });
  refuse("past the end", submitting([&](handler &h) { accessor a{b, h, range{4}, id{5}}; }));
  refuse("past the end on the host", [&] { host_accessor a{b, range{9}}; });
  refuse("reading nothing", submitting([&](handler &h) { accessor a{b, h, read_only, no_init}; }));
  refuse("two actions", submitting([&](handler &h) {
           h.host_task([] {});
           h.single_task([] {});
         }));
  refuse("not required", submitting([&](handler &h) { h.single_task([a = accessor{b}] { a[0] = 1; }); }));
  refuse("local with a range", submitting([&](handler &h) {
           h.parallel_for(4, [a = local_accessor<int>{4, h}](id<1> i) { a[i] = 1; });
         }));
  refuse("too much local", submitting([&](handler &h) {
           local_accessor<int> a{1 << 30, h};
           h.parallel_for(nd_range<1>{4, 4}, idle);
         }));
  refuse("gaps", [&] { buffer<int, 2> part{square, {0, 0}, {2, 2}}; });
  refuse("another size", [&] { b.reinterpret<double>(range{8}); });
  refuse("null copy", [&] { q.memcpy(nullptr, &q, 1); });
  refuse("not profiled", [&] { q.single_task([] {}).get_profiling_info<info::event_profiling::command_end>(); });
  refuse("no such property", [&] { q.get_property<property::queue::in_order>(); });
  refuse("two platforms", [&] { context both{device::get_devices()}; });
  refuse("no CPU", [&] { device none{aspect_selector(aspect::cpu)}; });
  buffer<int> large{1 << 20};
  refuse("too large a buffer", submitting([&](handler &h) { h.fill(accessor{large, h}, 0); }));
  std::cout << "null: " << !malloc_device<int>(1 << 20, q) << ' ' << !malloc_shared<double>(1ULL << 40, q) << '\n';
  q.submit([&](handler &h) { h.fill(accessor{b, h}, 3); });
  std::cout << "still works: " << host_accessor{b}[7] << '\n';
}
