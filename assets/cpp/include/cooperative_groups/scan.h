// Running totals over a tile or a coalesced group, and the operators that they and `reduce` take.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define DAGSCOPE_GROUP_OPERATOR(name, result)                                                                          \
  template <typename T> struct name {                                                                                  \
    DAGSCOPE_DEVICE T operator()(T a, T b) const { return result; }                                                    \
  };
DAGSCOPE_GROUP_OPERATOR(plus, a + b)
DAGSCOPE_GROUP_OPERATOR(less, b < a ? b : a)
DAGSCOPE_GROUP_OPERATOR(greater, a < b ? b : a)
DAGSCOPE_GROUP_OPERATOR(bit_and, (a & b))
DAGSCOPE_GROUP_OPERATOR(bit_or, a | b)
DAGSCOPE_GROUP_OPERATOR(bit_xor, a ^ b)
#undef DAGSCOPE_GROUP_OPERATOR

template <typename Group, typename T, typename Combine = plus<T>>
DAGSCOPE_DEVICE T inclusive_scan(const Group &group, T value, Combine combine = {}) {
  for (unsigned delta = 1; delta < group.size(); delta *= 2) {
    T before = group.shfl_up(value, delta);
    if (group.thread_rank() >= delta) value = combine(before, value);
  }
  return value;
}

template <typename Group, typename T, typename Combine = plus<T>>
DAGSCOPE_DEVICE T exclusive_scan(const Group &group, T value, Combine combine = {}) {
  T before = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() == 0 ? T{} : before;
}

} // namespace cooperative_groups
