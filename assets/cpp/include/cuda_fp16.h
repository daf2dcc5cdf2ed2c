// `half`: floats of 16 bits, with 10 after the point.
#pragma once

#include "dagscope/device/device.h"
#include "dagscope/device/narrowing.h"

// These stay calls, so that Dagscope can count each as the one instruction that it is on a GPU.
extern "C" {
__host__ __device__ inline __attribute__((noinline, const)) float dagscope_widen_half(unsigned short bits) {
  unsigned size = bits & 0x7fffu;
  float value = size >= 0x7c00 ? __builtin_bit_cast(float, size << 13 | 0x7f800000u)
                               : __builtin_bit_cast(float, size << 13) * 0x1p112f;
  return bits & 0x8000 ? -value : value;
}

__host__ __device__ inline __attribute__((noinline, const)) unsigned short dagscope_narrow_half(double value) {
  return dagscope::narrow<10>(value);
}
}

#define DAGSCOPE_SHORT(after) __half##after
#define DAGSCOPE_WORD(before, after) before##half##after
#define DAGSCOPE_WIDEN dagscope_widen_half
#define DAGSCOPE_NARROW dagscope_narrow_half
#include "dagscope/device/short_floats.inc"

typedef __half half;
typedef __half2 half2;

DAGSCOPE_BOTH half2 __half2half2(half x) { return {x, x}; }
