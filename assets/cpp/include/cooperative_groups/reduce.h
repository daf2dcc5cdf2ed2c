// One result from all the threads of a tile or a coalesced group.
#pragma once

#include "scan.h"

namespace cooperative_groups {

template <typename Group, typename T, typename Combine>
DAGSCOPE_DEVICE T reduce(const Group &group, T value, Combine combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

} // namespace cooperative_groups
