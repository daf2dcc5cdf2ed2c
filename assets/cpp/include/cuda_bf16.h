// `bfloat16`: the upper 16 bits of a `float`, so with its range and 7 digits after the point.
#pragma once

#include "cuda_fp16.h"

// It stays a call, so that Dagscope can count it as the one instruction that it is on a GPU.
extern "C" __host__ __device__ inline __attribute__((noinline, const)) unsigned short
dagscope_narrow_bfloat16(double value) {
  return dagscope::narrow<7>(value);
}

#define DAGSCOPE_SHORT(after) __nv_bfloat16##after
#define DAGSCOPE_WORD(before, after) before##bfloat16##after
#define DAGSCOPE_WIDEN(bits) __builtin_bit_cast(float, static_cast<unsigned>(bits) << 16)
#define DAGSCOPE_NARROW dagscope_narrow_bfloat16
#include "dagscope/device/short_floats.inc"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

DAGSCOPE_BOTH nv_bfloat162 __bfloat162bfloat162(nv_bfloat16 x) { return {x, x}; }
