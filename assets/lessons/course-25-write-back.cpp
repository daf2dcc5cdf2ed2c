//! Write-back
//! A buffer borrows its vector, and writes the result back when it dies. Until then SYCL does not say what the vector holds.
//!
//! Print the real result.
//@ show runtime
//@ goal no stale_host_access
//@ goal prints "result 2"
//@ goal same work, memory, devices: Keep the job and the machine as they are
//@ hint While the buffer lives, ask the buffer, with a `host_accessor`.
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 4;

int main() {
  sycl::queue q;
  std::vector<int> data(n, 1);
  {
    sycl::buffer y{data};
    q.submit([&](sycl::handler &h) {
      sycl::accessor x{y, h};
      h.parallel_for<class bump>(n, [=](int i) {
        x[i] += 1;
      });
    });
    /// The kernel ends, but nothing has asked for its result on the host.
    q.wait();
    /// Here the vector still has its old value, as it would beside a discrete GPU.
    //@ predict finding
    std::cout << "result " << data[0] << "\n";
  }
  /// The buffer has died, and has written back.
  std::cout << "later " << data[0] << "\n";
}
