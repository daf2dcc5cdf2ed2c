// A thread's copies to shared memory. Each is made at once, so there is nothing to wait for.
#pragma once

#include "dagscope/device/device.h"

DAGSCOPE_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0) {
  if (zeros == 0 && bytes == 16) {
    *static_cast<uint4 *>(to) = *static_cast<const uint4 *>(from);
  } else if (zeros == 0 && bytes == 8) {
    *static_cast<uint2 *>(to) = *static_cast<const uint2 *>(from);
  } else if (zeros == 0 && bytes == 4) {
    *static_cast<uint1 *>(to) = *static_cast<const uint1 *>(from);
  } else {
    for (size_t i = 0; i < bytes; i++)
      static_cast<char *>(to)[i] = i < bytes - zeros ? static_cast<const char *>(from)[i] : 0;
  }
}
DAGSCOPE_DEVICE void __pipeline_commit() {}
DAGSCOPE_DEVICE void __pipeline_wait_prior(size_t) {}
