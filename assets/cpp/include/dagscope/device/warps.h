// Shuffles, votes and reductions across a warp: CUDA's `_sync` spellings, and HIP's, which take no mask.
#pragma once

#include "threads.h"

#ifdef __HIP_PLATFORM_AMD__
typedef unsigned long long dagscope_mask;
#else
typedef unsigned dagscope_mask;
#endif

namespace dagscope {
DAGSCOPE_DEVICE unsigned lane() { return dagscope_thread_index(3) & (dagscope_warp_size() - 1); }

// Moves a value of any size, eight bytes at a time.
template <typename T> DAGSCOPE_DEVICE T shuffle(dagscope_lanes lanes, T value, unsigned from) {
  unsigned long long words[(sizeof(T) + 7) / 8] = {};
  __builtin_memcpy(words, static_cast<const void *>(&value), sizeof(T));
  for (auto &word : words) word = dagscope_shuffle(lanes, word, from);
  __builtin_memcpy(static_cast<void *>(&value), words, sizeof(T));
  return value;
}

template <typename T> DAGSCOPE_DEVICE unsigned long long bits_of(T value) {
  static_assert(sizeof(T) <= 8, "the value must fit in eight bytes");
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, static_cast<const void *>(&value), sizeof(T));
  return bits;
}
} // namespace dagscope

// A width cuts the warp into parts. A lane whose source is beyond its part keeps its own value.
template <typename T> DAGSCOPE_DEVICE T __shfl_sync(dagscope_lanes lanes, T value, int from, int width = warpSize) {
  return dagscope::shuffle(lanes, value, (dagscope::lane() & -width) | (from & (width - 1)));
}
template <typename T>
DAGSCOPE_DEVICE T __shfl_up_sync(dagscope_lanes lanes, T value, unsigned delta, int width = warpSize) {
  unsigned lane = dagscope::lane();
  return dagscope::shuffle(lanes, value, delta <= (lane & (width - 1)) ? lane - delta : lane);
}
template <typename T>
DAGSCOPE_DEVICE T __shfl_down_sync(dagscope_lanes lanes, T value, unsigned delta, int width = warpSize) {
  unsigned lane = dagscope::lane();
  return dagscope::shuffle(lanes, value, delta < width - (lane & (width - 1)) ? lane + delta : lane);
}
template <typename T> DAGSCOPE_DEVICE T __shfl_xor_sync(dagscope_lanes lanes, T value, int flip, int width = warpSize) {
  unsigned lane = dagscope::lane(), from = lane ^ flip;
  return dagscope::shuffle(lanes, value, from <= (lane | (width - 1)) ? from : lane);
}

DAGSCOPE_DEVICE void __syncwarp(dagscope_lanes lanes = ~0ull) { dagscope_ballot(lanes, 0); }
DAGSCOPE_DEVICE dagscope_mask __ballot_sync(dagscope_lanes lanes, int vote) {
  return dagscope_ballot(lanes, vote != 0);
}
DAGSCOPE_DEVICE int __any_sync(dagscope_lanes lanes, int vote) { return dagscope_ballot(lanes, vote != 0) != 0; }
DAGSCOPE_DEVICE int __all_sync(dagscope_lanes lanes, int vote) { return dagscope_ballot(lanes, vote == 0) == 0; }
DAGSCOPE_DEVICE int __uni_sync(dagscope_lanes lanes, int vote) {
  return __all_sync(lanes, vote) || !__any_sync(lanes, vote);
}
DAGSCOPE_DEVICE dagscope_mask __activemask() { return dagscope_ballot(DAGSCOPE_LANES_HERE, 1); }
DAGSCOPE_DEVICE unsigned __lane_id() { return dagscope::lane(); }

template <typename T> DAGSCOPE_DEVICE dagscope_mask __match_any_sync(dagscope_lanes lanes, T value) {
  return dagscope_match(lanes, dagscope::bits_of(value));
}
template <typename T> DAGSCOPE_DEVICE dagscope_mask __match_all_sync(dagscope_lanes lanes, T value, int *all_match) {
  dagscope_lanes present = dagscope_ballot(lanes, 1);
  *all_match = dagscope_match(lanes, dagscope::bits_of(value)) == present;
  return *all_match ? present : 0;
}

#define DAGSCOPE_REDUCE(name, T, how)                                                                                  \
  DAGSCOPE_DEVICE T __reduce_##name##_sync(dagscope_lanes lanes, T value) {                                            \
    return static_cast<T>(dagscope_reduce(lanes, static_cast<unsigned>(value), how));                                  \
  }
DAGSCOPE_REDUCE(add, int, DAGSCOPE_SUM)
DAGSCOPE_REDUCE(add, unsigned, DAGSCOPE_SUM)
DAGSCOPE_REDUCE(min, int, DAGSCOPE_SIGNED_MIN)
DAGSCOPE_REDUCE(min, unsigned, DAGSCOPE_UNSIGNED_MIN)
DAGSCOPE_REDUCE(max, int, DAGSCOPE_SIGNED_MAX)
DAGSCOPE_REDUCE(max, unsigned, DAGSCOPE_UNSIGNED_MAX)
DAGSCOPE_REDUCE(and, unsigned, DAGSCOPE_AND)
DAGSCOPE_REDUCE(or, unsigned, DAGSCOPE_OR)
DAGSCOPE_REDUCE(xor, unsigned, DAGSCOPE_XOR)
#undef DAGSCOPE_REDUCE

template <typename T> DAGSCOPE_DEVICE T __shfl(T value, int from, int width = warpSize) {
  return __shfl_sync(DAGSCOPE_LANES_HERE, value, from, width);
}
template <typename T> DAGSCOPE_DEVICE T __shfl_up(T value, unsigned delta, int width = warpSize) {
  return __shfl_up_sync(DAGSCOPE_LANES_HERE, value, delta, width);
}
template <typename T> DAGSCOPE_DEVICE T __shfl_down(T value, unsigned delta, int width = warpSize) {
  return __shfl_down_sync(DAGSCOPE_LANES_HERE, value, delta, width);
}
template <typename T> DAGSCOPE_DEVICE T __shfl_xor(T value, int flip, int width = warpSize) {
  return __shfl_xor_sync(DAGSCOPE_LANES_HERE, value, flip, width);
}
template <typename T> DAGSCOPE_DEVICE dagscope_mask __match_any(T value) {
  return __match_any_sync(DAGSCOPE_LANES_HERE, value);
}
template <typename T> DAGSCOPE_DEVICE dagscope_mask __match_all(T value, int *all_match) {
  return __match_all_sync(DAGSCOPE_LANES_HERE, value, all_match);
}
DAGSCOPE_DEVICE dagscope_mask __ballot(int vote) { return __ballot_sync(DAGSCOPE_LANES_HERE, vote); }
DAGSCOPE_DEVICE int __any(int vote) { return __any_sync(DAGSCOPE_LANES_HERE, vote); }
DAGSCOPE_DEVICE int __all(int vote) { return __all_sync(DAGSCOPE_LANES_HERE, vote); }
