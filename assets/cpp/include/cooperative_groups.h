// Groups of threads that can wait for each other: the grid, the block, and parts of a block.
#pragma once

#include "dagscope/device/device.h"

namespace cooperative_groups {

// Any group, for a function that takes them all.
class thread_group {
public:
  enum class kind { grid, block, lanes };
  DAGSCOPE_DEVICE explicit thread_group(kind of, dagscope_lanes lanes = 0) : kind_(of), lanes_(lanes) {}

  DAGSCOPE_DEVICE void sync() const {
    if (kind_ == kind::grid) {
      dagscope_grid_barrier();
    } else if (kind_ == kind::block) {
      __syncthreads();
    } else {
      __syncwarp(lanes_);
    }
  }
  DAGSCOPE_DEVICE unsigned num_threads() const {
    if (kind_ == kind::lanes) return __popcll(lanes_);
    return dagscope_block_size(3) * (kind_ == kind::grid ? dagscope_grid_size(3) : 1);
  }
  DAGSCOPE_DEVICE unsigned thread_rank() const {
    if (kind_ == kind::lanes) return __popcll(lanes_ & ((1ull << dagscope::lane()) - 1));
    return dagscope_thread_index(3) + (kind_ == kind::grid ? dagscope_block_index(3) * dagscope_block_size(3) : 0);
  }
  DAGSCOPE_DEVICE unsigned size() const { return num_threads(); }
  DAGSCOPE_DEVICE bool is_valid() const { return true; }
  DAGSCOPE_DEVICE dagscope_lanes lanes() const { return lanes_; }

private:
  kind kind_;
  dagscope_lanes lanes_;
};

class grid_group : public thread_group {
public:
  DAGSCOPE_DEVICE grid_group() : thread_group(kind::grid) {}
  static DAGSCOPE_DEVICE void sync() { dagscope_grid_barrier(); }
  static DAGSCOPE_DEVICE unsigned block_rank() { return dagscope_block_index(3); }
  static DAGSCOPE_DEVICE unsigned num_blocks() { return dagscope_grid_size(3); }
  static DAGSCOPE_DEVICE dim3 block_index() { return blockIdx; }
  static DAGSCOPE_DEVICE dim3 dim_blocks() { return gridDim; }
  static DAGSCOPE_DEVICE dim3 group_dim() { return gridDim; }
};

class thread_block : public thread_group {
public:
  DAGSCOPE_DEVICE thread_block() : thread_group(kind::block) {}
  static DAGSCOPE_DEVICE void sync() { __syncthreads(); }
  static DAGSCOPE_DEVICE dim3 group_index() { return blockIdx; }
  static DAGSCOPE_DEVICE dim3 thread_index() { return threadIdx; }
  static DAGSCOPE_DEVICE dim3 dim_threads() { return blockDim; }
  static DAGSCOPE_DEVICE dim3 group_dim() { return blockDim; }
};

// Some lanes of one warp. Ranks and masks count only those lanes.
class coalesced_group : public thread_group {
public:
  DAGSCOPE_DEVICE explicit coalesced_group(dagscope_lanes lanes, unsigned part = 0, unsigned parts = 1)
      : thread_group(kind::lanes, lanes), part_(part), parts_(parts) {}

  DAGSCOPE_DEVICE void sync() const { __syncwarp(lanes()); }
  DAGSCOPE_DEVICE unsigned meta_group_rank() const { return part_; }
  DAGSCOPE_DEVICE unsigned meta_group_size() const { return parts_; }

  template <typename T> DAGSCOPE_DEVICE T shfl(T value, unsigned rank) const {
    return dagscope::shuffle(lanes(), value, lane_of(rank % size()));
  }
  template <typename T> DAGSCOPE_DEVICE T shfl_up(T value, unsigned delta) const {
    return shfl(value, delta <= thread_rank() ? thread_rank() - delta : thread_rank());
  }
  template <typename T> DAGSCOPE_DEVICE T shfl_down(T value, unsigned delta) const {
    return shfl(value, delta < size() - thread_rank() ? thread_rank() + delta : thread_rank());
  }
  template <typename T> DAGSCOPE_DEVICE T shfl_xor(T value, unsigned flip) const {
    return shfl(value, (thread_rank() ^ flip) < size() ? thread_rank() ^ flip : thread_rank());
  }
  DAGSCOPE_DEVICE int any(int vote) const { return __any_sync(lanes(), vote); }
  DAGSCOPE_DEVICE int all(int vote) const { return __all_sync(lanes(), vote); }
  DAGSCOPE_DEVICE dagscope_mask ballot(int vote) const { return by_rank(dagscope_ballot(lanes(), vote != 0)); }
  template <typename T> DAGSCOPE_DEVICE dagscope_mask match_any(T value) const {
    return by_rank(__match_any_sync(lanes(), value));
  }
  template <typename T> DAGSCOPE_DEVICE dagscope_mask match_all(T value, int &all_match) const {
    return by_rank(__match_all_sync(lanes(), value, &all_match));
  }

  DAGSCOPE_DEVICE unsigned lane_of(unsigned rank) const {
    dagscope_lanes rest = lanes();
    if (is_unbroken()) return __builtin_ctzll(rest) + rank;
    for (; rank > 0; rank--) rest &= rest - 1;
    return __builtin_ctzll(rest);
  }

private:
  DAGSCOPE_DEVICE bool is_unbroken() const { return ((lanes() + (lanes() & -lanes())) & lanes()) == 0; }
  DAGSCOPE_DEVICE dagscope_lanes by_rank(dagscope_lanes chosen) const {
    if (is_unbroken()) return chosen >> __builtin_ctzll(lanes());
    dagscope_lanes packed = 0, bit = 1;
    for (dagscope_lanes rest = lanes(); rest != 0; rest &= rest - 1, bit <<= 1)
      packed |= chosen & rest & -rest ? bit : 0;
    return packed;
  }

  unsigned part_, parts_;
};

// Cuts a group into parts of `size` threads, which is a power of two no larger than a warp.
DAGSCOPE_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
  unsigned part = parent.thread_rank() / size;
  dagscope_lanes lanes = ~0ull >> (64 - size) << (dagscope::lane() & -size);
  if (parent.lanes() != 0) lanes = dagscope_match(parent.lanes(), part);
  return coalesced_group(lanes, part, (parent.size() + size - 1) / size);
}

template <unsigned Size, typename Parent = void> class thread_block_tile : public coalesced_group {
  static_assert(Size > 0 && (Size & (Size - 1)) == 0, "a tile's size must be a power of two");
  static_assert(Size <= 8 * sizeof(dagscope_mask), "unsupported: A tile can be no larger than a warp.");

public:
  DAGSCOPE_DEVICE thread_block_tile(const coalesced_group &lanes) : coalesced_group(lanes) {}
  static DAGSCOPE_DEVICE constexpr unsigned size() { return Size; }
  static DAGSCOPE_DEVICE constexpr unsigned num_threads() { return Size; }
  static DAGSCOPE_DEVICE unsigned thread_rank() { return dagscope::lane() % Size; }

  template <typename T> DAGSCOPE_DEVICE T shfl(T x, int rank) const { return __shfl_sync(lanes(), x, rank, Size); }
  template <typename T> DAGSCOPE_DEVICE T shfl_up(T x, unsigned by) const {
    return __shfl_up_sync(lanes(), x, by, Size);
  }
  template <typename T> DAGSCOPE_DEVICE T shfl_down(T x, unsigned by) const {
    return __shfl_down_sync(lanes(), x, by, Size);
  }
  template <typename T> DAGSCOPE_DEVICE T shfl_xor(T x, int flip) const {
    return __shfl_xor_sync(lanes(), x, flip, Size);
  }
};

DAGSCOPE_DEVICE grid_group this_grid() { return {}; }
DAGSCOPE_DEVICE thread_block this_thread_block() { return {}; }
DAGSCOPE_DEVICE coalesced_group coalesced_threads() { return coalesced_group(dagscope_ballot(DAGSCOPE_LANES_HERE, 1)); }
DAGSCOPE_DEVICE thread_block_tile<1> this_thread() { return coalesced_group(1ull << dagscope::lane()); }

template <unsigned Size, typename Parent>
DAGSCOPE_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  return tiled_partition(parent, Size);
}
template <typename Label>
DAGSCOPE_DEVICE coalesced_group labeled_partition(const coalesced_group &parent, Label label) {
  return coalesced_group(dagscope_match(parent.lanes(), dagscope::bits_of(label)));
}
DAGSCOPE_DEVICE coalesced_group binary_partition(const coalesced_group &parent, bool side) {
  return labeled_partition(parent, side);
}

template <typename Group> DAGSCOPE_DEVICE void sync(const Group &group) { group.sync(); }
template <typename Group> DAGSCOPE_DEVICE unsigned thread_rank(const Group &group) { return group.thread_rank(); }
template <typename Group> DAGSCOPE_DEVICE unsigned group_size(const Group &group) { return group.size(); }

} // namespace cooperative_groups
