// The built-in functions of real numbers: maths, common and geometric.
#pragma once

#include <cmath>
#include <numbers>
#include <sycl/numeric/operands.hpp>

namespace sycl {
namespace detail {

inline constexpr double pi = std::numbers::pi;

// Exact at whole numbers, which `sin(pi * x)` is not.
inline double sin_of_half_turns(double x) {
  const double whole = std::nearbyint(x), sine = std::sin(pi * (x - whole));
  return std::fmod(whole, 2) == 0 || sine == 0 ? sine : -sine;
}

inline double cos_of_half_turns(double x) { return sin_of_half_turns(0.5 - std::fabs(std::remainder(x, 2))); }

inline double root(double x, double degree) {
  return std::fmod(degree, 2) == 0 ? std::pow(x, 1 / degree) : std::copysign(std::pow(std::fabs(x), 1 / degree), x);
}

// The standard `lgamma` sets a global variable, which a kernel cannot reach.
extern "C" double lgamma_r(double x, int *sign);
inline double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

template <class T> T smooth(T part) {
  part = std::fmin(std::fmax(part, T(0)), T(1));
  return part * part * (3 - 2 * part);
}

} // namespace detail

DAGSCOPE_SYCL_UNARY(on_reals, acos, std::acos(x));
DAGSCOPE_SYCL_UNARY(on_reals, acosh, std::acosh(x));
DAGSCOPE_SYCL_UNARY(on_reals, asin, std::asin(x));
DAGSCOPE_SYCL_UNARY(on_reals, asinh, std::asinh(x));
DAGSCOPE_SYCL_UNARY(on_reals, atan, std::atan(x));
DAGSCOPE_SYCL_UNARY(on_reals, atanh, std::atanh(x));
DAGSCOPE_SYCL_UNARY(on_reals, cbrt, std::cbrt(x));
DAGSCOPE_SYCL_UNARY(on_reals, ceil, std::ceil(x));
DAGSCOPE_SYCL_UNARY(on_reals, cos, std::cos(x));
DAGSCOPE_SYCL_UNARY(on_reals, cosh, std::cosh(x));
DAGSCOPE_SYCL_UNARY(on_reals, erf, std::erf(x));
DAGSCOPE_SYCL_UNARY(on_reals, erfc, std::erfc(x));
DAGSCOPE_SYCL_UNARY(on_reals, exp, std::exp(x));
DAGSCOPE_SYCL_UNARY(on_reals, exp2, std::exp2(x));
DAGSCOPE_SYCL_UNARY(on_reals, expm1, std::expm1(x));
DAGSCOPE_SYCL_UNARY(on_reals, fabs, std::fabs(x));
DAGSCOPE_SYCL_UNARY(on_reals, floor, std::floor(x));
DAGSCOPE_SYCL_UNARY(on_reals, log, std::log(x));
DAGSCOPE_SYCL_UNARY(on_reals, log10, std::log10(x));
DAGSCOPE_SYCL_UNARY(on_reals, log1p, std::log1p(x));
DAGSCOPE_SYCL_UNARY(on_reals, log2, std::log2(x));
DAGSCOPE_SYCL_UNARY(on_reals, logb, std::logb(x));
DAGSCOPE_SYCL_UNARY(on_reals, rint, std::rint(x));
DAGSCOPE_SYCL_UNARY(on_reals, round, std::round(x));
DAGSCOPE_SYCL_UNARY(on_reals, sin, std::sin(x));
DAGSCOPE_SYCL_UNARY(on_reals, sinh, std::sinh(x));
DAGSCOPE_SYCL_UNARY(on_reals, sqrt, std::sqrt(x));
DAGSCOPE_SYCL_UNARY(on_reals, tan, std::tan(x));
DAGSCOPE_SYCL_UNARY(on_reals, tanh, std::tanh(x));
DAGSCOPE_SYCL_UNARY(on_reals, tgamma, std::tgamma(x));
DAGSCOPE_SYCL_UNARY(on_reals, trunc, std::trunc(x));
DAGSCOPE_SYCL_UNARY(on_reals, acospi, std::acos(x) / detail::pi);
DAGSCOPE_SYCL_UNARY(on_reals, asinpi, std::asin(x) / detail::pi);
DAGSCOPE_SYCL_UNARY(on_reals, atanpi, std::atan(x) / detail::pi);
DAGSCOPE_SYCL_UNARY(on_reals, cospi, detail::cos_of_half_turns(x));
DAGSCOPE_SYCL_UNARY(on_reals, sinpi, detail::sin_of_half_turns(x));
DAGSCOPE_SYCL_UNARY(on_reals, tanpi, detail::sin_of_half_turns(x) / detail::cos_of_half_turns(x));
DAGSCOPE_SYCL_UNARY(on_reals, exp10, std::pow(10.0, x));
DAGSCOPE_SYCL_UNARY(on_reals, lgamma, detail::log_gamma(x));
DAGSCOPE_SYCL_UNARY(on_reals, rsqrt, 1 / std::sqrt(x));
DAGSCOPE_SYCL_UNARY(on_reals, degrees, x * (180 / detail::pi));
DAGSCOPE_SYCL_UNARY(on_reals, radians, x *(detail::pi / 180));
DAGSCOPE_SYCL_UNARY(on_reals, sign, std::isnan(x) ? 0 : x == 0 ? x : x < 0 ? -1 : 1);

DAGSCOPE_SYCL_BINARY(on_reals, atan2, std::atan2(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, copysign, std::copysign(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, fdim, std::fdim(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, fmax, std::fmax(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, fmin, std::fmin(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, fmod, std::fmod(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, hypot, std::hypot(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, pow, std::pow(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, remainder, std::remainder(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, nextafter, std::nextafter(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, atan2pi, std::atan2(x, y) / detail::pi);
DAGSCOPE_SYCL_BINARY(on_reals, ldexp, std::ldexp(x, static_cast<int>(y)));
DAGSCOPE_SYCL_BINARY(on_reals, pown, std::pow(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, powr, x < 0 ? NAN : std::pow(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, rootn, detail::root(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, maxmag,
                     std::fabs(x) > std::fabs(y)   ? x
                     : std::fabs(y) > std::fabs(x) ? y
                                                   : std::fmax(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, minmag,
                     std::fabs(x) < std::fabs(y)   ? x
                     : std::fabs(y) < std::fabs(x) ? y
                                                   : std::fmin(x, y));
DAGSCOPE_SYCL_BINARY(on_reals, step, y < x ? 0 : 1);

DAGSCOPE_SYCL_TERNARY(on_reals, fma, std::fma(x, y, z));
DAGSCOPE_SYCL_TERNARY(on_reals, mad, (x * y) + z);
DAGSCOPE_SYCL_TERNARY(on_reals, mix, x + ((y - x) * z));
DAGSCOPE_SYCL_TERNARY(on_reals, smoothstep, detail::smooth((z - x) / (y - x)));

template <class... T>
  requires detail::operands<1, T...>
auto ilogb(const T &...x) {
  using shape = detail::shape_t<T...>;
  const auto exponent = [](auto value) { return std::ilogb(value); };
  return detail::lanewise<detail::reshaped_t<shape, int>, detail::working_t<shape>>(exponent, x...);
}

template <class T>
  requires detail::operands<1, T> && std::is_unsigned_v<detail::lane_t<T>>
auto nan(const T &) {
  constexpr size_t bytes = sizeof(detail::lane_t<T>);
  using real = std::conditional_t<bytes == 2, half, std::conditional_t<bytes == 4, float, double>>;
  return detail::reshaped_t<T, real>(real(NAN));
}

// The functions with a second result, which goes through a pointer or a `multi_ptr`.
#define DAGSCOPE_SYCL_TWO_RESULTS(name, Second, ...)                                                                   \
  template <class T, class Pointer>                                                                                    \
    requires detail::operands<1, T>                                                                                    \
  auto name(const T &value, Pointer out) {                                                                             \
    size_t next = 0;                                                                                                   \
    const auto both = [&](auto x) {                                                                                    \
      Second second = 0;                                                                                               \
      const auto first = (__VA_ARGS__);                                                                                \
      if constexpr (detail::has_lanes<T>)                                                                              \
        (*out)[next++] = second;                                                                                       \
      else                                                                                                             \
        *out = second;                                                                                                 \
      return first;                                                                                                    \
    };                                                                                                                 \
    return detail::on_reals(both, value);                                                                              \
  }
DAGSCOPE_SYCL_TWO_RESULTS(frexp, int, std::frexp(x, &second));
DAGSCOPE_SYCL_TWO_RESULTS(lgamma_r, int, detail::lgamma_r(x, &second));
DAGSCOPE_SYCL_TWO_RESULTS(modf, decltype(x), std::modf(x, &second));
DAGSCOPE_SYCL_TWO_RESULTS(sincos, decltype(x), second = std::cos(x), std::sin(x));
DAGSCOPE_SYCL_TWO_RESULTS(fract, decltype(x), second = std::floor(x),
                          std::fmin(x - second, std::nextafter(decltype(x)(1), decltype(x)(0))));
#undef DAGSCOPE_SYCL_TWO_RESULTS

template <class T, class Pointer>
  requires detail::operands<1, T>
auto remquo(const T &dividend, const T &divisor, Pointer out) {
  size_t next = 0;
  const auto both = [&](auto x, auto y) {
    if constexpr (detail::has_lanes<T>)
      return std::remquo(x, y, &(*out)[next++]);
    else
      return std::remquo(x, y, &*out);
  };
  return detail::on_reals(both, dividend, divisor);
}

// These may be less exact than the functions above. Here they are the same.
namespace native {
using sycl::cos, sycl::exp, sycl::exp2, sycl::exp10, sycl::log, sycl::log2, sycl::log10;
using sycl::powr, sycl::rsqrt, sycl::sin, sycl::sqrt, sycl::tan;
DAGSCOPE_SYCL_UNARY(on_reals, recip, 1 / x);
DAGSCOPE_SYCL_BINARY(on_reals, divide, x / y);
} // namespace native
namespace half_precision = native;

template <class A, class B>
  requires detail::operands<2, A, B>
auto dot(const A &a, const B &b) {
  const auto products = detail::on_reals([](auto x, auto y) { return x * y; }, a, b);
  auto sum = detail::lane(products, 0);
  for (size_t i = 1; i < detail::lane_count<A>; ++i) sum += detail::lane(products, i);
  return sum;
}

template <detail::has_lanes A, detail::has_lanes B> auto cross(const A &a, const B &b) {
  static_assert(A::lane_count == 3 || A::lane_count == 4, "SYCL: `cross` takes vectors of 3 or 4 elements");
  detail::shape_t<A> result;
  for (size_t i = 0; i < 3; ++i) result[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
  return result;
}

#define DAGSCOPE_SYCL_GEOMETRY(length, distance, normalize)                                                            \
  template <class T>                                                                                                   \
    requires detail::operands<1, T>                                                                                    \
  auto length(const T &p) {                                                                                            \
    return sycl::sqrt(sycl::dot(p, p));                                                                                \
  }                                                                                                                    \
  template <class A, class B>                                                                                          \
    requires detail::operands<2, A, B>                                                                                 \
  auto distance(const A &a, const B &b) {                                                                              \
    return sycl::length(a - b);                                                                                        \
  }                                                                                                                    \
  template <class T>                                                                                                   \
    requires detail::operands<1, T>                                                                                    \
  detail::shape_t<T> normalize(const T &p) {                                                                           \
    const auto size = sycl::length(p);                                                                                 \
    if (size == 0) return p;                                                                                           \
    return p / size;                                                                                                   \
  }
DAGSCOPE_SYCL_GEOMETRY(length, distance, normalize);
DAGSCOPE_SYCL_GEOMETRY(fast_length, fast_distance, fast_normalize);
#undef DAGSCOPE_SYCL_GEOMETRY

} // namespace sycl
