// expect errors: wrong_device
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  int total = 0;
  q.single_task([&] { total = 1; }).wait();
}
