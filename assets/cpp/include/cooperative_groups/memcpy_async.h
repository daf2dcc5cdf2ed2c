// Copies that a group makes together. Each thread moves its share at once, and `wait` is the group's barrier, so a
// program that forgets to wait has a race.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <typename Group, typename T>
DAGSCOPE_DEVICE void memcpy_async(const Group &group, T *to, size_t to_count, const T *from, size_t from_count) {
  for (size_t i = group.thread_rank(); i < min(to_count, from_count); i += group.size()) to[i] = from[i];
}

template <typename Group, typename T>
DAGSCOPE_DEVICE void memcpy_async(const Group &group, T *to, const T *from, size_t bytes) {
  size_t whole = 0;
  if constexpr (!__is_void(T)) {
    whole = bytes - bytes % sizeof(T);
    memcpy_async(group, to, bytes / sizeof(T), from, bytes / sizeof(T));
  }
  memcpy_async(group, (char *)to + whole, bytes - whole, (const char *)from + whole, bytes - whole);
}

template <typename Group> DAGSCOPE_DEVICE void wait(const Group &group) { group.sync(); }
template <unsigned Pending, typename Group> DAGSCOPE_DEVICE void wait_prior(const Group &group) { group.sync(); }

} // namespace cooperative_groups
