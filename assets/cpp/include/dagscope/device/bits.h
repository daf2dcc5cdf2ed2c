// Intrinsics on integers and on the bits of numbers, and conversions that name their rounding.
#pragma once

#include "qualifiers.h"

DAGSCOPE_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
DAGSCOPE_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
DAGSCOPE_DEVICE int __clz(int x) { return __builtin_clzg(static_cast<unsigned>(x), 32); }
DAGSCOPE_DEVICE int __clzll(long long x) { return __builtin_clzg(static_cast<unsigned long long>(x), 64); }
DAGSCOPE_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
DAGSCOPE_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
DAGSCOPE_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
DAGSCOPE_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

DAGSCOPE_DEVICE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
DAGSCOPE_DEVICE int __mul24(int a, int b) { return static_cast<int>(1ll * (a << 8 >> 8) * (b << 8 >> 8)); }
DAGSCOPE_DEVICE int __mulhi(int a, int b) { return static_cast<int>(1ll * a * b >> 32); }
DAGSCOPE_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return 1ull * a * b >> 32; }
DAGSCOPE_DEVICE long long __mul64hi(long long a, long long b) {
  return static_cast<long long>(static_cast<__int128>(a) * b >> 64);
}
DAGSCOPE_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}
DAGSCOPE_DEVICE int __hadd(int a, int b) { return static_cast<int>((0ll + a + b) >> 1); }
DAGSCOPE_DEVICE int __rhadd(int a, int b) { return static_cast<int>((1ll + a + b) >> 1); }
DAGSCOPE_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return (0ull + a + b) >> 1; }
DAGSCOPE_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return (1ull + a + b) >> 1; }
DAGSCOPE_DEVICE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }
DAGSCOPE_DEVICE unsigned __sad(int a, int b, unsigned sum) { return sum + (a > b ? 0u + a - b : 0u + b - a); }

// Each hex digit of the selector picks one of the eight bytes.
DAGSCOPE_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned long long bytes = 1ull * high << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; i++) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}
DAGSCOPE_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return (1ull * high << 32 | low) << (shift < 32 ? shift : 32) >> 32;
}
DAGSCOPE_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return (1ull * high << 32 | low) >> (shift < 32 ? shift : 32);
}
DAGSCOPE_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
DAGSCOPE_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}
DAGSCOPE_DEVICE unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int i = 0; i < 32; i += 8) sum += (a >> i & 0xff) * (b >> i & 0xff);
  return sum;
}
DAGSCOPE_DEVICE int __dp4a(int a, int b, int sum) {
  for (int i = 0; i < 32; i += 8) sum += static_cast<signed char>(a >> i) * static_cast<signed char>(b >> i);
  return sum;
}

#ifdef __HIP_PLATFORM_AMD__
DAGSCOPE_DEVICE unsigned __bitextract_u32(unsigned x, unsigned first, unsigned count) {
  return x >> (first & 31) & ((1u << (count & 31)) - 1);
}
#endif

DAGSCOPE_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
DAGSCOPE_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
DAGSCOPE_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
DAGSCOPE_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
DAGSCOPE_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
DAGSCOPE_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
DAGSCOPE_DEVICE int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
DAGSCOPE_DEVICE int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
DAGSCOPE_DEVICE double __hiloint2double(int high, int low) {
  return __builtin_bit_cast(double, 1ull * static_cast<unsigned>(high) << 32 | static_cast<unsigned>(low));
}

// To nearest, toward zero, up and down.
#define DAGSCOPE_TO_INTEGER(name, From, To)                                                                            \
  DAGSCOPE_DEVICE To name##_rn(From x) { return static_cast<To>(__builtin_elementwise_rint(x)); }                      \
  DAGSCOPE_DEVICE To name##_rz(From x) { return static_cast<To>(x); }                                                  \
  DAGSCOPE_DEVICE To name##_ru(From x) { return static_cast<To>(__builtin_elementwise_ceil(x)); }                      \
  DAGSCOPE_DEVICE To name##_rd(From x) { return static_cast<To>(__builtin_elementwise_floor(x)); }
DAGSCOPE_TO_INTEGER(__float2int, float, int)
DAGSCOPE_TO_INTEGER(__float2uint, float, unsigned)
DAGSCOPE_TO_INTEGER(__float2ll, float, long long)
DAGSCOPE_TO_INTEGER(__float2ull, float, unsigned long long)
DAGSCOPE_TO_INTEGER(__double2int, double, int)
DAGSCOPE_TO_INTEGER(__double2uint, double, unsigned)
DAGSCOPE_TO_INTEGER(__double2ll, double, long long)
DAGSCOPE_TO_INTEGER(__double2ull, double, unsigned long long)
#undef DAGSCOPE_TO_INTEGER

namespace dagscope {
// Rounds to nearest, and then steps back if that went the wrong way. A `long double` holds every source exactly.
template <typename To> DAGSCOPE_DEVICE To round_toward(long double exact, bool up) {
  To near = static_cast<To>(exact);
  if (up ? near >= exact : near <= exact) return near;
  if constexpr (sizeof(To) == 4) {
    return __builtin_nextafterf(near, up ? __builtin_inff() : -__builtin_inff());
  } else {
    return __builtin_nextafter(near, up ? __builtin_inf() : -__builtin_inf());
  }
}
} // namespace dagscope

#define DAGSCOPE_TO_REAL(name, From, To)                                                                               \
  DAGSCOPE_DEVICE To name##_rn(From x) { return static_cast<To>(x); }                                                  \
  __device__ inline To name##_rz(From x) { return dagscope::round_toward<To>(x, !(x > 0)); }                           \
  __device__ inline To name##_ru(From x) { return dagscope::round_toward<To>(x, true); }                               \
  __device__ inline To name##_rd(From x) { return dagscope::round_toward<To>(x, false); }
DAGSCOPE_TO_REAL(__int2float, int, float)
DAGSCOPE_TO_REAL(__uint2float, unsigned, float)
DAGSCOPE_TO_REAL(__ll2float, long long, float)
DAGSCOPE_TO_REAL(__ull2float, unsigned long long, float)
DAGSCOPE_TO_REAL(__double2float, double, float)
DAGSCOPE_TO_REAL(__int2double, int, double)
DAGSCOPE_TO_REAL(__uint2double, unsigned, double)
DAGSCOPE_TO_REAL(__ll2double, long long, double)
DAGSCOPE_TO_REAL(__ull2double, unsigned long long, double)
#undef DAGSCOPE_TO_REAL
