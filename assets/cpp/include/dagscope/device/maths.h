// The maths functions of device code: those of <cmath>, and the ones that CUDA and HIP add.
#pragma once

#include "qualifiers.h"

#include <math.h>
#include <stdlib.h>

// A device overload stands beside each of the host's functions. `std` took its names before they existed.
#define DAGSCOPE_FORWARD(name, Float, Double, float_parameters, double_parameters, arguments)                          \
  static DAGSCOPE_DEVICE Float name##f float_parameters { return __builtin_##name##f arguments; }                      \
  static DAGSCOPE_DEVICE Float name float_parameters { return __builtin_##name##f arguments; }                         \
  static DAGSCOPE_DEVICE Double name double_parameters { return __builtin_##name arguments; }                          \
  namespace std {                                                                                                      \
  using ::name, ::name##f;                                                                                             \
  }

// Integers, and mixed types, count as `double`.
#define DAGSCOPE_UNARY(name)                                                                                           \
  template <typename T>                                                                                                \
    requires(__is_integral(T))                                                                                         \
  static DAGSCOPE_DEVICE double name(T x) {                                                                            \
    return __builtin_##name(x);                                                                                        \
  }                                                                                                                    \
  DAGSCOPE_FORWARD(name, float, double, (float x), (double x), (x))
#define DAGSCOPE_BINARY(name)                                                                                          \
  template <typename A, typename B>                                                                                    \
    requires(__is_arithmetic(A) && __is_arithmetic(B))                                                                 \
  static DAGSCOPE_DEVICE double name(A x, B y) {                                                                       \
    return __builtin_##name(x, y);                                                                                     \
  }                                                                                                                    \
  DAGSCOPE_FORWARD(name, float, double, (float x, float y), (double x, double y), (x, y))
#define DAGSCOPE_WHOLE(name, Integer) DAGSCOPE_FORWARD(name, Integer, Integer, (float x), (double x), (x))
#define DAGSCOPE_TEST(name)                                                                                            \
  static DAGSCOPE_DEVICE bool name(float x) { return __builtin_##name(x); }                                            \
  static DAGSCOPE_DEVICE bool name(double x) { return __builtin_##name(x); }                                           \
  namespace std {                                                                                                      \
  using ::name;                                                                                                        \
  }

// clang-format off
DAGSCOPE_UNARY(acos) DAGSCOPE_UNARY(acosh) DAGSCOPE_UNARY(asin) DAGSCOPE_UNARY(asinh) DAGSCOPE_UNARY(atan)
DAGSCOPE_UNARY(atanh) DAGSCOPE_UNARY(cbrt) DAGSCOPE_UNARY(ceil) DAGSCOPE_UNARY(cos) DAGSCOPE_UNARY(cosh)
DAGSCOPE_UNARY(erf) DAGSCOPE_UNARY(erfc) DAGSCOPE_UNARY(exp) DAGSCOPE_UNARY(exp2) DAGSCOPE_UNARY(expm1)
DAGSCOPE_UNARY(fabs) DAGSCOPE_UNARY(floor) DAGSCOPE_UNARY(lgamma) DAGSCOPE_UNARY(log) DAGSCOPE_UNARY(log10)
DAGSCOPE_UNARY(log1p) DAGSCOPE_UNARY(log2) DAGSCOPE_UNARY(logb) DAGSCOPE_UNARY(nearbyint) DAGSCOPE_UNARY(rint)
DAGSCOPE_UNARY(round) DAGSCOPE_UNARY(sin) DAGSCOPE_UNARY(sinh) DAGSCOPE_UNARY(sqrt) DAGSCOPE_UNARY(tan)
DAGSCOPE_UNARY(tanh) DAGSCOPE_UNARY(tgamma) DAGSCOPE_UNARY(trunc)
DAGSCOPE_BINARY(atan2) DAGSCOPE_BINARY(copysign) DAGSCOPE_BINARY(fdim) DAGSCOPE_BINARY(fmax) DAGSCOPE_BINARY(fmin)
DAGSCOPE_BINARY(fmod) DAGSCOPE_BINARY(hypot) DAGSCOPE_BINARY(nextafter) DAGSCOPE_BINARY(pow) DAGSCOPE_BINARY(remainder)
DAGSCOPE_WHOLE(ilogb, int) DAGSCOPE_WHOLE(lrint, long) DAGSCOPE_WHOLE(lround, long)
DAGSCOPE_WHOLE(llrint, long long) DAGSCOPE_WHOLE(llround, long long)
DAGSCOPE_TEST(isfinite) DAGSCOPE_TEST(isinf) DAGSCOPE_TEST(isnan) DAGSCOPE_TEST(isnormal) DAGSCOPE_TEST(signbit)
DAGSCOPE_FORWARD(fma, float, double, (float x, float y, float z), (double x, double y, double z), (x, y, z))
DAGSCOPE_FORWARD(frexp, float, double, (float x, int *power), (double x, int *power), (x, power))
DAGSCOPE_FORWARD(ldexp, float, double, (float x, int power), (double x, int power), (x, power))
DAGSCOPE_FORWARD(scalbn, float, double, (float x, int power), (double x, int power), (x, power))
DAGSCOPE_FORWARD(modf, float, double, (float x, float *whole), (double x, double *whole), (x, whole))
DAGSCOPE_FORWARD(remquo, float, double, (float x, float y, int *q), (double x, double y, int *q), (x, y, q))
DAGSCOPE_FORWARD(exp10, float, double, (float x), (double x), (x))
// clang-format on
#undef DAGSCOPE_FORWARD
#undef DAGSCOPE_UNARY
#undef DAGSCOPE_BINARY
#undef DAGSCOPE_WHOLE
#undef DAGSCOPE_TEST

                                                                            static DAGSCOPE_DEVICE
    float nanf(const char *) {
  return __builtin_nanf("");
}
static DAGSCOPE_DEVICE double nan(const char *) { return __builtin_nan(""); }
static DAGSCOPE_DEVICE int abs(int x) { return x < 0 ? -x : x; }
static DAGSCOPE_DEVICE long abs(long x) { return x < 0 ? -x : x; }
static DAGSCOPE_DEVICE long long abs(long long x) { return x < 0 ? -x : x; }
static DAGSCOPE_DEVICE float abs(float x) { return __builtin_fabsf(x); }
static DAGSCOPE_DEVICE double abs(double x) { return __builtin_fabs(x); }
static DAGSCOPE_DEVICE long labs(long x) { return abs(x); }
static DAGSCOPE_DEVICE long long llabs(long long x) { return abs(x); }
namespace std {
using ::abs, ::labs, ::llabs, ::nan, ::nanf;
} // namespace std

// Plain functions, so that they win over `std::min` after `using namespace std`, and a template for mixed types.
#define DAGSCOPE_EXTREMES(T, least, greatest)                                                                          \
  DAGSCOPE_BOTH T min(T a, T b) { return least; }                                                                      \
  DAGSCOPE_BOTH T max(T a, T b) { return greatest; }
#define DAGSCOPE_INTEGER_EXTREMES(T) DAGSCOPE_EXTREMES(T, b < a ? b : a, a < b ? b : a)
DAGSCOPE_INTEGER_EXTREMES(int)
DAGSCOPE_INTEGER_EXTREMES(unsigned)
DAGSCOPE_INTEGER_EXTREMES(long)
DAGSCOPE_INTEGER_EXTREMES(unsigned long)
DAGSCOPE_INTEGER_EXTREMES(long long)
DAGSCOPE_INTEGER_EXTREMES(unsigned long long)
DAGSCOPE_EXTREMES(float, __builtin_fminf(a, b), __builtin_fmaxf(a, b))
DAGSCOPE_EXTREMES(double, __builtin_fmin(a, b), __builtin_fmax(a, b))
#undef DAGSCOPE_INTEGER_EXTREMES
#undef DAGSCOPE_EXTREMES
#define DAGSCOPE_MIXED(name)                                                                                           \
  template <typename A, typename B>                                                                                    \
    requires(__is_arithmetic(A) && __is_arithmetic(B) && !__is_same(A, B))                                             \
  DAGSCOPE_BOTH auto name(A a, B b) {                                                                                  \
    return name(static_cast<decltype(a + b)>(a), static_cast<decltype(a + b)>(b));                                     \
  }
DAGSCOPE_MIXED(min)
DAGSCOPE_MIXED(max)
#undef DAGSCOPE_MIXED
DAGSCOPE_BOTH unsigned umin(unsigned a, unsigned b) { return min(a, b); }
DAGSCOPE_BOTH unsigned umax(unsigned a, unsigned b) { return max(a, b); }
DAGSCOPE_BOTH long long llmin(long long a, long long b) { return min(a, b); }
DAGSCOPE_BOTH long long llmax(long long a, long long b) { return max(a, b); }
DAGSCOPE_BOTH unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
DAGSCOPE_BOTH unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

namespace dagscope {
// Whole half-turns are taken off first, so that the result is exactly 0 or 1 where it should be.
__host__ __device__ inline double sine_of_half_turns(double x) {
  double whole = __builtin_rint(x), sine = __builtin_sin((x - whole) * 3.14159265358979323846);
  return __builtin_fmod(whole, 2) == 0 ? sine : 0 - sine;
}

// The x at which erfc gives y, by Newton's method on the logarithm, which is nearly a parabola.
__host__ __device__ inline double inverse_erfc(double y) {
  if (!(y > 0 && y < 2)) return y == 0 ? __builtin_inf() : y == 2 ? -__builtin_inf() : __builtin_nan("");
  double tail = y > 1 ? 2 - y : y, x = __builtin_sqrt(-__builtin_log(tail * (2 - tail)));
  for (int round = 0; round < 6; round++) {
    double found = __builtin_erfc(x);
    x += __builtin_log(found / tail) * found * __builtin_exp(x * x) * 0.88622692545275801365;
  }
  return y > 1 ? -x : x;
}
} // namespace dagscope

#define DAGSCOPE_EXTRA(name, result)                                                                                   \
  DAGSCOPE_BOTH double name(double x) { return result; }                                                               \
  DAGSCOPE_BOTH float name##f(float x) { return static_cast<float>(result); }                                          \
  DAGSCOPE_BOTH float name(float x) { return name##f(x); }                                                             \
  template <typename T>                                                                                                \
    requires(__is_integral(T))                                                                                         \
  DAGSCOPE_BOTH double name(T x) {                                                                                     \
    return name(static_cast<double>(x));                                                                               \
  }
DAGSCOPE_EXTRA(rsqrt, 1 / __builtin_elementwise_sqrt(x))
DAGSCOPE_EXTRA(rcbrt, 1 / __builtin_cbrt(x))
DAGSCOPE_EXTRA(sinpi, dagscope::sine_of_half_turns(x))
DAGSCOPE_EXTRA(cospi, dagscope::sine_of_half_turns(__builtin_fmod(x, 2) + 0.5))
DAGSCOPE_EXTRA(erfcinv, dagscope::inverse_erfc(x))
DAGSCOPE_EXTRA(erfinv, dagscope::inverse_erfc(1.0 - x))
DAGSCOPE_EXTRA(erfcx, __builtin_exp(1.0 * x * x) * __builtin_erfc(x))
DAGSCOPE_EXTRA(normcdf, __builtin_erfc(x * -0.70710678118654752440) / 2)
DAGSCOPE_EXTRA(normcdfinv, dagscope::inverse_erfc(2.0 * x) * -1.41421356237309504880)
#undef DAGSCOPE_EXTRA

#define DAGSCOPE_COMPOSED(T, f)                                                                                        \
  static DAGSCOPE_DEVICE void sincos##f(T x, T *sine, T *cosine) { *sine = sin(x), *cosine = cos(x); }                 \
  DAGSCOPE_DEVICE void sincospi##f(T x, T *sine, T *cosine) { *sine = sinpi(x), *cosine = cospi(x); }                  \
  DAGSCOPE_DEVICE T rhypot##f(T x, T y) { return 1 / hypot(x, y); }                                                    \
  DAGSCOPE_DEVICE T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); }                                         \
  DAGSCOPE_DEVICE T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }                                       \
  DAGSCOPE_DEVICE T norm4d##f(T x, T y, T z, T w) { return hypot(hypot(x, y), hypot(z, w)); }                          \
  DAGSCOPE_DEVICE T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d##f(x, y, z, w); }
DAGSCOPE_COMPOSED(float, f)
DAGSCOPE_COMPOSED(double, )
#undef DAGSCOPE_COMPOSED
static DAGSCOPE_DEVICE void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }

// The fast forms are as exact as the others here.
DAGSCOPE_DEVICE float __sinf(float x) { return sinf(x); }
DAGSCOPE_DEVICE float __cosf(float x) { return cosf(x); }
DAGSCOPE_DEVICE float __tanf(float x) { return tanf(x); }
DAGSCOPE_DEVICE float __tanhf(float x) { return tanhf(x); }
DAGSCOPE_DEVICE float __expf(float x) { return expf(x); }
DAGSCOPE_DEVICE float __exp10f(float x) { return exp10f(x); }
DAGSCOPE_DEVICE float __logf(float x) { return logf(x); }
DAGSCOPE_DEVICE float __log2f(float x) { return log2f(x); }
DAGSCOPE_DEVICE float __log10f(float x) { return log10f(x); }
DAGSCOPE_DEVICE float __powf(float x, float y) { return powf(x, y); }
DAGSCOPE_DEVICE void __sincosf(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
DAGSCOPE_DEVICE float __fdividef(float x, float y) { return x / y; }
DAGSCOPE_DEVICE float fdividef(float x, float y) { return x / y; }
DAGSCOPE_DEVICE double fdivide(double x, double y) { return x / y; }
static DAGSCOPE_DEVICE int __isnanf(float x) { return isnan(x); }
static DAGSCOPE_DEVICE int __isinff(float x) { return isinf(x); }
static DAGSCOPE_DEVICE int __signbitf(float x) { return signbit(x); }
DAGSCOPE_DEVICE float __frsqrt_rn(float x) { return rsqrtf(x); }
DAGSCOPE_DEVICE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

// WebAssembly rounds only to nearest.
#define DAGSCOPE_NO_ROUNDING __attribute__((unavailable("unsupported: Arithmetic rounds only to nearest: use `_rn`.")))
#define DAGSCOPE_ROUNDED(T, name, parameters, result)                                                                  \
  DAGSCOPE_DEVICE T name##_rn parameters { return result; }                                                            \
  __device__ DAGSCOPE_NO_ROUNDING T name##_rz parameters, name##_ru parameters, name##_rd parameters;
#define DAGSCOPE_ARITHMETIC(T, prefix, fused)                                                                          \
  DAGSCOPE_ROUNDED(T, prefix##add, (T x, T y), x + y)                                                                  \
  DAGSCOPE_ROUNDED(T, prefix##sub, (T x, T y), x - y)                                                                  \
  DAGSCOPE_ROUNDED(T, prefix##mul, (T x, T y), (x * y))                                                                \
  DAGSCOPE_ROUNDED(T, prefix##div, (T x, T y), x / y)                                                                  \
  DAGSCOPE_ROUNDED(T, prefix##rcp, (T x), 1 / x)                                                                       \
  DAGSCOPE_ROUNDED(T, prefix##sqrt, (T x), sqrt(x))                                                                    \
  DAGSCOPE_ROUNDED(T, fused, (T x, T y, T z), fma(x, y, z))
DAGSCOPE_ARITHMETIC(float, __f, __fmaf)
DAGSCOPE_ARITHMETIC(double, __d, __fma)
#undef DAGSCOPE_ARITHMETIC
#undef DAGSCOPE_ROUNDED
#undef DAGSCOPE_NO_ROUNDING
