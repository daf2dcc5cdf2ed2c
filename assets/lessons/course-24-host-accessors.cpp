//! Host accessors and deadlock
//! While a host accessor lives, the buffer is the host's. A kernel that wants it is submitted, but held back.
//!
//! Let the kernel run.
//@ show runtime
//@ goal no deadlock
//@ goal prints "5"
//@ goal same work, memory, devices: Keep the job and the machine as they are
//@ hint What is the kernel waiting for?
//@ hint An accessor ends with the block that it is in.
#include <sycl/sycl.hpp>
#include <iostream>

int main() {
  sycl::queue q;
  sycl::buffer<int> y{1};
  /// The host takes the buffer.
  sycl::host_accessor input{y};
  input[0] = 4;
  /// Submitting never blocks, even now.
  //@ predict blocks
  q.submit([&](sycl::handler &h) {
    sycl::accessor x{y, h};
    h.single_task<class bump>([=] { x[0] += 1; });
  });
  /// The host waits for the kernel, and `input` is still alive.
  //@ predict finding
  q.wait();
  std::cout << sycl::host_accessor{y}[0] << "\n";
}
