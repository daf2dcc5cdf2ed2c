// Floats of 16 bits. Arithmetic is done in `double`, which holds the exact result closely enough to round it just once.
#pragma once

#include "dagscope/device/device.h"

// These stay calls, so that Dagscope can count each as the one instruction that it is on a GPU.
extern "C" {
__host__ __device__ inline __attribute__((noinline, const)) float dagscope_widen_half(unsigned short bits) {
  unsigned size = bits & 0x7fffu;
  float value = size >= 0x7c00 ? __builtin_bit_cast(float, size << 13 | 0x7f800000u)
                               : __builtin_bit_cast(float, size << 13) * 0x1p112f;
  return bits & 0x8000 ? -value : value;
}

__host__ __device__ inline __attribute__((noinline, const)) unsigned short dagscope_narrow_half(double value) {
  unsigned sign = __builtin_signbit(value) ? 0x8000 : 0;
  double size = __builtin_fabs(value);
  if (!(size < 65520)) return __builtin_isnan(size) ? 0x7fff : sign | 0x7c00;
  int power = size < 0x1p-14 ? -14 : static_cast<int>(__builtin_bit_cast(unsigned long long, size) >> 52) - 1023;
  double steps = __builtin_rint(size * __builtin_bit_cast(double, (1023ull + 10 - power) << 52));
  return sign | (((power + 14) << 10) + static_cast<unsigned>(steps));
}
}

struct __half_raw {
  unsigned short x;
};

struct alignas(2) __half {
  unsigned short bits;
  __half() = default;
  DAGSCOPE_BOTH constexpr __half(__half_raw raw) : bits(raw.x) {}
  template <typename T>
    requires(__is_arithmetic(T))
  DAGSCOPE_BOTH __half(T value) : bits(dagscope_narrow_half(static_cast<double>(value))) {}
  DAGSCOPE_BOTH operator float() const { return dagscope_widen_half(bits); }
  DAGSCOPE_BOTH constexpr operator __half_raw() const { return {bits}; }
};

struct alignas(4) __half2 {
  __half x, y;
  __half2() = default;
  DAGSCOPE_BOTH constexpr __half2(__half x, __half y) : x(x), y(y) {}
};

typedef __half half;
typedef __half2 half2;

DAGSCOPE_BOTH half __float2half(float x) { return x; }
DAGSCOPE_BOTH half __float2half_rn(float x) { return x; }
DAGSCOPE_BOTH half __double2half(double x) { return x; }
DAGSCOPE_BOTH half __int2half_rn(int x) { return x; }
DAGSCOPE_BOTH half __uint2half_rn(unsigned x) { return x; }
DAGSCOPE_BOTH half __short2half_rn(short x) { return x; }
DAGSCOPE_BOTH float __half2float(half x) { return x; }
DAGSCOPE_BOTH int __half2int_rz(half x) { return static_cast<int>(__half2float(x)); }
DAGSCOPE_BOTH int __half2int_rn(half x) { return static_cast<int>(__builtin_rintf(x)); }
DAGSCOPE_BOTH int __half2int_rd(half x) { return static_cast<int>(__builtin_floorf(x)); }
DAGSCOPE_BOTH int __half2int_ru(half x) { return static_cast<int>(__builtin_ceilf(x)); }
DAGSCOPE_BOTH unsigned short __half_as_ushort(half x) { return x.bits; }
DAGSCOPE_BOTH short __half_as_short(half x) { return static_cast<short>(x.bits); }
DAGSCOPE_BOTH half __ushort_as_half(unsigned short bits) { return __half_raw{bits}; }
DAGSCOPE_BOTH half __short_as_half(short bits) { return __ushort_as_half(bits); }

DAGSCOPE_BOTH half2 make_half2(half x, half y) { return {x, y}; }
DAGSCOPE_BOTH half2 __halves2half2(half x, half y) { return {x, y}; }
DAGSCOPE_BOTH half2 __half2half2(half x) { return {x, x}; }
DAGSCOPE_BOTH half2 __float2half2_rn(float x) { return __half2half2(x); }
DAGSCOPE_BOTH half2 __floats2half2_rn(float x, float y) { return {x, y}; }
DAGSCOPE_BOTH half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
DAGSCOPE_BOTH float2 __half22float2(half2 pair) { return {pair.x, pair.y}; }
DAGSCOPE_BOTH half __low2half(half2 pair) { return pair.x; }
DAGSCOPE_BOTH half __high2half(half2 pair) { return pair.y; }
DAGSCOPE_BOTH float __low2float(half2 pair) { return pair.x; }
DAGSCOPE_BOTH float __high2float(half2 pair) { return pair.y; }
DAGSCOPE_BOTH half2 __low2half2(half2 pair) { return {pair.x, pair.x}; }
DAGSCOPE_BOTH half2 __high2half2(half2 pair) { return {pair.y, pair.y}; }
DAGSCOPE_BOTH half2 __lowhigh2highlow(half2 pair) { return {pair.y, pair.x}; }

// The operators are templates so that a `half` beside a `float` is plain `float` arithmetic, and not ambiguous.
#define DAGSCOPE_HALF_OPERATOR(name, pair_name, op, assign)                                                            \
  DAGSCOPE_BOTH half name(half a, half b) { return __half2float(a) op __half2float(b); }                               \
  DAGSCOPE_BOTH half2 pair_name(half2 a, half2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }                         \
  template <typename T>                                                                                                \
    requires(__is_same(T, half))                                                                                       \
  DAGSCOPE_BOTH half operator op(T a, T b) {                                                                           \
    return name(a, b);                                                                                                 \
  }                                                                                                                    \
  DAGSCOPE_BOTH half2 operator op(half2 a, half2 b) { return pair_name(a, b); }                                        \
  DAGSCOPE_BOTH half &operator assign(half &a, half b) { return a = name(a, b); }                                      \
  DAGSCOPE_BOTH half2 &operator assign(half2 &a, half2 b) { return a = pair_name(a, b); }
DAGSCOPE_HALF_OPERATOR(__hadd, __hadd2, +, +=)
DAGSCOPE_HALF_OPERATOR(__hsub, __hsub2, -, -=)
DAGSCOPE_HALF_OPERATOR(__hmul, __hmul2, *, *=)
DAGSCOPE_HALF_OPERATOR(__hdiv, __h2div, /, /=)
#undef DAGSCOPE_HALF_OPERATOR

DAGSCOPE_BOTH half __hfma(half a, half b, half c) { return 1.0 * __half2float(a) * __half2float(b) + __half2float(c); }
DAGSCOPE_BOTH half2 __hfma2(half2 a, half2 b, half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
DAGSCOPE_BOTH half __hmax(half a, half b) { return __builtin_fmaxf(a, b); }
DAGSCOPE_BOTH half __hmin(half a, half b) { return __builtin_fminf(a, b); }
DAGSCOPE_BOTH half2 __hmax2(half2 a, half2 b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; }
DAGSCOPE_BOTH half2 __hmin2(half2 a, half2 b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; }
DAGSCOPE_BOTH bool __hisnan(half x) { return __builtin_isnan(__half2float(x)); }
DAGSCOPE_BOTH int __hisinf(half x) { return __builtin_isinf_sign(__half2float(x)); }

#define DAGSCOPE_HALF_COMPARISON(name, op)                                                                             \
  DAGSCOPE_BOTH bool name(half a, half b) { return __half2float(a) op __half2float(b); }                               \
  DAGSCOPE_BOTH half2 name##2(half2 a, half2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }
DAGSCOPE_HALF_COMPARISON(__heq, ==)
DAGSCOPE_HALF_COMPARISON(__hne, !=)
DAGSCOPE_HALF_COMPARISON(__hlt, <)
DAGSCOPE_HALF_COMPARISON(__hle, <=)
DAGSCOPE_HALF_COMPARISON(__hgt, >)
DAGSCOPE_HALF_COMPARISON(__hge, >=)
#undef DAGSCOPE_HALF_COMPARISON

#define DAGSCOPE_HALF_FUNCTION(name, pair_name, result)                                                                \
  DAGSCOPE_BOTH half name(half value) {                                                                                \
    float x = value;                                                                                                   \
    return result;                                                                                                     \
  }                                                                                                                    \
  DAGSCOPE_BOTH half2 pair_name(half2 pair) { return {name(pair.x), name(pair.y)}; }
DAGSCOPE_HALF_FUNCTION(__hneg, __hneg2, -x)
DAGSCOPE_HALF_FUNCTION(__habs, __habs2, fabsf(x))
DAGSCOPE_HALF_FUNCTION(hsqrt, h2sqrt, sqrtf(x))
DAGSCOPE_HALF_FUNCTION(hrsqrt, h2rsqrt, rsqrtf(x))
DAGSCOPE_HALF_FUNCTION(hrcp, h2rcp, 1 / x)
DAGSCOPE_HALF_FUNCTION(hexp, h2exp, expf(x))
DAGSCOPE_HALF_FUNCTION(hexp2, h2exp2, exp2f(x))
DAGSCOPE_HALF_FUNCTION(hlog, h2log, logf(x))
DAGSCOPE_HALF_FUNCTION(hlog2, h2log2, log2f(x))
DAGSCOPE_HALF_FUNCTION(hlog10, h2log10, log10f(x))
DAGSCOPE_HALF_FUNCTION(hsin, h2sin, sinf(x))
DAGSCOPE_HALF_FUNCTION(hcos, h2cos, cosf(x))
DAGSCOPE_HALF_FUNCTION(htanh, h2tanh, tanhf(x))
DAGSCOPE_HALF_FUNCTION(hfloor, h2floor, floorf(x))
DAGSCOPE_HALF_FUNCTION(hceil, h2ceil, ceilf(x))
DAGSCOPE_HALF_FUNCTION(hrint, h2rint, rintf(x))
DAGSCOPE_HALF_FUNCTION(htrunc, h2trunc, truncf(x))
#undef DAGSCOPE_HALF_FUNCTION

DAGSCOPE_BOTH half operator-(half x) { return __hneg(x); }
DAGSCOPE_BOTH half2 operator-(half2 x) { return __hneg2(x); }
