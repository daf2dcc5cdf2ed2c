//! Errors arrive late
//! A command can fail twice: when it is submitted, and when it runs. The first throws, and the second goes to a handler.
//@ show program
#include <sycl/sycl.hpp>
#include <iostream>

void tell(sycl::exception_list errors) {
  for (auto &error : errors) try {
    std::rethrow_exception(error);
  } catch (std::exception &e) {
    std::cout << "later: " << e.what() << "\n";
  }
}

int main() {
  sycl::queue q{tell};
  try {
    /// 100 work-items do not fill groups of 32, so this throws at once.
    q.parallel_for(sycl::nd_range<1>{100, 32},
                   [](sycl::nd_item<1>) {});
  } catch (sycl::exception &) {
    std::cout << "at once: a bad nd_range\n";
  }
  /// This command is accepted. It will fail only when it runs.
  q.submit([](sycl::handler &h) {
    h.host_task([] {
      throw std::runtime_error("no input");
    });
  });
  /// The command has failed by the end of this wait.
  //@ predict choice: Is the handler called here?
  //@ wrong Yes
  //@ right No
  //@ because A plain `wait` keeps the errors for later.
  q.wait();
  /// This hands the kept errors to the queue's handler.
  q.throw_asynchronous();
}
