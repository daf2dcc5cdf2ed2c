// The built-in functions of integers, and those that take any number.
#pragma once

#include <bit>
#include <cmath>
#include <limits>
#include <sycl/numeric/operands.hpp>

namespace sycl {
namespace detail {

template <class T> constexpr auto bits_of(T value) { return static_cast<std::make_unsigned_t<T>>(value); }

// Holds any product of two `T`.
template <class T>
using wide_t = std::conditional_t<sizeof(T) < 8, std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>,
                                  std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>>;

template <class T> constexpr T high_half(T x, T y) { return static_cast<T>(wide_t<T>(x) * y >> 8 * sizeof(T)); }

template <class T> constexpr T saturated_product_sum(T x, T y, T z) {
  const wide_t<T> exact = wide_t<T>(x) * y + z, least = std::numeric_limits<T>::min(),
                  most = std::numeric_limits<T>::max();
  return static_cast<T>(exact < least ? least : exact > most ? most : exact);
}

template <class T> constexpr T saturated_difference(T x, T y) {
  T exact = 0;
  if (!__builtin_sub_overflow(x, y, &exact)) return exact;
  return y > 0 ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
}

template <class T> constexpr T magnitude(T x) {
  if constexpr (std::is_floating_point_v<T>)
    return std::fabs(x);
  else
    return x < 0 ? -x : x;
}

} // namespace detail

DAGSCOPE_SYCL_UNARY(on_numbers, abs, detail::magnitude(x));
DAGSCOPE_SYCL_BINARY(on_numbers, min, y < x ? y : x);
DAGSCOPE_SYCL_BINARY(on_numbers, max, x < y ? y : x);
DAGSCOPE_SYCL_TERNARY(on_numbers, clamp, x < y ? y : z < x ? z : x);

DAGSCOPE_SYCL_UNARY(on_integers, clz, std::countl_zero(detail::bits_of(x)));
DAGSCOPE_SYCL_UNARY(on_integers, ctz, std::countr_zero(detail::bits_of(x)));
DAGSCOPE_SYCL_UNARY(on_integers, popcount, std::popcount(detail::bits_of(x)));
DAGSCOPE_SYCL_BINARY(on_integers, abs_diff, x < y ? detail::bits_of(y) - x : detail::bits_of(x) - y);
DAGSCOPE_SYCL_BINARY(on_integers, add_sat, detail::saturated_product_sum(x, decltype(x)(1), y));
DAGSCOPE_SYCL_BINARY(on_integers, sub_sat, detail::saturated_difference(x, y));
DAGSCOPE_SYCL_BINARY(on_integers, hadd, (x >> 1) + (y >> 1) + (x & y & 1));
DAGSCOPE_SYCL_BINARY(on_integers, rhadd, (x >> 1) + (y >> 1) + ((x | y) & 1));
DAGSCOPE_SYCL_BINARY(on_integers, mul_hi, detail::high_half(x, y));
DAGSCOPE_SYCL_BINARY(on_integers, mul24, detail::bits_of(x) * detail::bits_of(y));
DAGSCOPE_SYCL_BINARY(on_integers, rotate, std::rotl(detail::bits_of(x), static_cast<int>(y)));
DAGSCOPE_SYCL_TERNARY(on_integers, mad_hi, detail::high_half(x, y) + z);
DAGSCOPE_SYCL_TERNARY(on_integers, mad_sat, detail::saturated_product_sum(x, y, z));
DAGSCOPE_SYCL_TERNARY(on_integers, mad24, (detail::bits_of(x) * detail::bits_of(y)) + z);

template <class High, class Low>
  requires detail::operands<2, High, Low>
auto upsample(const High &high, const Low &low) {
  using narrow = detail::lane_t<High>;
  using with_sign = detail::signed_of_size<2 * sizeof(narrow)>;
  using wide = std::conditional_t<std::is_signed_v<narrow>, with_sign, std::make_unsigned_t<with_sign>>;
  const auto join = [](wide x, wide y) { return x << 8 * sizeof(narrow) | y; };
  return detail::lanewise<detail::reshaped_t<High, wide>, wide>(join, high, low);
}

} // namespace sycl
