//! Sub-groups and shuffles
//! Work-items run in sub-groups, of 32 on this device. Within one they can hand each other values without any memory.
//@ show launch
#include <sycl/sycl.hpp>
#include <iostream>

int main() {
  sycl::queue q;
  int *sum = sycl::malloc_shared<int>(1, q);
  sycl::nd_range<1> grid{32, 32};
  /// In each of five rounds, a work-item adds the value of a partner whose lane differs in one bit.
  q.parallel_for<class add>(grid, [=](auto it) {
    auto lanes = it.get_sub_group();
    int value = it.get_local_id(0);
    for (int bit = 16; bit > 0; bit /= 2)
      value += sycl::permute_group_by_xor(
          lanes, value, bit);
    if (lanes.leader()) *sum = value;
  });
  q.wait();
  /// Every lane ends with the values of all 32, 0 to 31.
  //@ predict output
  std::cout << *sum << "\n";
  sycl::free(sum, q);
}
