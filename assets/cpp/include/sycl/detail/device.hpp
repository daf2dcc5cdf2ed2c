// The primitives of a kernel, in SYCL's terms. A work-group is a block, and a sub-group is a warp.
#pragma once

#include <cstdint>
#include <cstdio>
#include <dagscope/device/core.h>

namespace sycl::detail {

inline constexpr unsigned whole_space = 3;
inline constexpr dagscope_lanes all_lanes = ~dagscope_lanes{0};
inline constexpr size_t scratch_bytes = 32768;

inline constexpr auto local_index = [](unsigned axis) { return dagscope_thread_index(axis); };
inline constexpr auto local_count = [](unsigned axis) { return dagscope_block_size(axis); };
inline constexpr auto group_index = [](unsigned axis) { return dagscope_block_index(axis); };
inline constexpr auto group_count = [](unsigned axis) { return dagscope_grid_size(axis); };

// SYCL's last dimension varies fastest, so it is the device's first axis.
template <class Point, class Read> Point in_sycl_order(Read read) {
  if constexpr (Point::dimensions == 1)
    return Point(read(0));
  else if constexpr (Point::dimensions == 2)
    return Point(read(1), read(0));
  else
    return Point(read(2), read(1), read(0));
}

inline uint32_t place_in_group() { return local_index(whole_space); }
inline uint32_t items_in_group() { return local_count(whole_space); }
inline uint32_t place_in_launch() { return group_index(whole_space) * items_in_group() + place_in_group(); }
inline uint32_t items_in_launch() { return group_count(whole_space) * items_in_group(); }
inline uint32_t sub_group_size() { return dagscope_warp_size(); }

inline char *local_memory() { return static_cast<char *>(dagscope_dynamic_shared()); }
inline char *scratch() { return static_cast<char *>(dagscope_block_scratch()); }

inline void work_group_barrier() { dagscope_barrier(0); }
inline void sub_group_barrier() { dagscope_ballot(all_lanes, 0); }
inline void fence() { dagscope_fence(DAGSCOPE_SCOPE_DEVICE); }

// The value that another lane of the sub-group holds.
template <class T> T from_lane(T value, uint32_t lane) {
  uint64_t pieces[(sizeof(T) + 7) / 8] = {};
  __builtin_memcpy(pieces, &value, sizeof(T));
  for (uint64_t &piece : pieces) piece = dagscope_shuffle(all_lanes, piece, lane);
  __builtin_memcpy(static_cast<void *>(&value), pieces, sizeof(T));
  return value;
}

template <class... Arguments> int print(const char *format, Arguments... arguments) {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wformat-security"
  return std::printf(format, arguments...);
#pragma clang diagnostic pop
}

} // namespace sycl::detail
