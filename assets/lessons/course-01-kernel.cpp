//! What is a kernel?
//! A kernel is a function that the GPU runs many times at once, once for each work-item.
//!
//! The host, which is the ordinary processor, only asks for it. Press Step, and watch the request appear as a command.
//@ show program
#include <sycl/sycl.hpp>
#include <iostream>

int main() {
  /// A queue carries commands to one device.
  sycl::queue q;
  /// The host and the device can both reach this memory.
  int *y = sycl::malloc_shared<int>(4, q);
  /// The lambda is the kernel. It runs four times, each with its own `i`.
  q.parallel_for<class square>(4, [=](int i) {
    y[i] = i * i;
  });
  /// Submitting did not wait for the kernel. This does.
  q.wait();
  /// Work-item 3 wrote this element.
  //@ predict output
  std::cout << y[3] << "\n";
  sycl::free(y, q);
}
