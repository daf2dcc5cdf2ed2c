// expect errors: none
// expect output: after the copy's call: 1
// expect output: after the buffer's end: 1
// expect output: after the wait: 0 0, idle: 1
// expect output: the source was read when the copy ran: 2
// expect report: [c["memory"] for c in r["commands"] if c["kind"] == "release"].count("scratch") == 1
#include <iostream>
#include <sycl/sycl.hpp>
#include <thread>
using namespace sycl;

bool is_pending(const event &e) {
  return e.get_info<info::event::command_execution_status>() != info::event_command_status::complete;
}

int main() {
  queue q{property::queue::in_order{}};
  int value = 1, back = 0;
  int *on_device = malloc_device<int>(1, q);
  q.submit([&](handler &h) {
    h.host_task([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      value = 2;
    });
  });
  q.memcpy(on_device, &value, sizeof value);
  event copied = q.memcpy(&back, on_device, sizeof back), filled;
  std::cout << "after the copy's call: " << is_pending(copied) << '\n';
  {
    buffer<int> scratch{1 << 20};
    filled = q.submit([&](handler &h) { h.fill(accessor{scratch, h, write_only, no_init}, 1); });
  }
  std::cout << "after the buffer's end: " << is_pending(filled) << '\n';
  q.submit([](handler &) {}).wait();
  std::cout << "after the wait: " << is_pending(copied) << ' ' << is_pending(filled) << ", idle: " << q.ext_oneapi_empty() << '\n';
  std::cout << "the source was read when the copy ran: " << back << '\n';
  free(on_device, q);
}
