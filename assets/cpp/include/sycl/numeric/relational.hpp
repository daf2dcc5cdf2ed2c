// The built-in functions that compare and choose.
#pragma once

#include <bit>
#include <cmath>
#include <sycl/numeric/operands.hpp>

namespace sycl {

DAGSCOPE_SYCL_BINARY(test, isequal, x == y);
DAGSCOPE_SYCL_BINARY(test, isnotequal, x != y);
DAGSCOPE_SYCL_BINARY(test, isgreater, x > y);
DAGSCOPE_SYCL_BINARY(test, isgreaterequal, x >= y);
DAGSCOPE_SYCL_BINARY(test, isless, x < y);
DAGSCOPE_SYCL_BINARY(test, islessequal, x <= y);
DAGSCOPE_SYCL_BINARY(test, islessgreater, std::islessgreater(x, y));
DAGSCOPE_SYCL_BINARY(test, isordered, !std::isunordered(x, y));
DAGSCOPE_SYCL_BINARY(test, isunordered, std::isunordered(x, y));
DAGSCOPE_SYCL_UNARY(test, isfinite, std::isfinite(x));
DAGSCOPE_SYCL_UNARY(test, isinf, std::isinf(x));
DAGSCOPE_SYCL_UNARY(test, isnan, std::isnan(x));
DAGSCOPE_SYCL_UNARY(test, isnormal, std::isnormal(x));
DAGSCOPE_SYCL_UNARY(test, signbit, std::signbit(x));

namespace detail {

// A lane of integers holds if its highest bit is set.
template <class T> constexpr bool holds(T value) {
  if constexpr (std::is_same_v<T, bool>)
    return value;
  else
    return static_cast<std::make_signed_t<T>>(value) < 0;
}

template <class T> constexpr size_t lanes_that_hold(const T &truths) {
  size_t count = 0;
  for (size_t i = 0; i < lane_count<T>; ++i) count += holds(lane(truths, i));
  return count;
}

template <class T> constexpr T select_bits(T a, T b, T mask) {
  using bits = signed_of_size<sizeof(T)>;
  const auto from_b = std::bit_cast<bits>(mask);
  return std::bit_cast<T>(static_cast<bits>((std::bit_cast<bits>(a) & ~from_b) | (std::bit_cast<bits>(b) & from_b)));
}

} // namespace detail

template <class T>
  requires detail::operands<1, T>
auto any(const T &truths) {
  return detail::lanes_that_hold(truths) > 0;
}

template <class T>
  requires detail::operands<1, T>
auto all(const T &truths) {
  return detail::lanes_that_hold(truths) == detail::lane_count<T>;
}

template <class... T>
  requires detail::operands<3, T...>
auto bitselect(const T &...operands) {
  using shape = detail::shape_t<T...>;
  return detail::lanewise<shape, detail::lane_t<shape>>(detail::select_bits<detail::lane_t<shape>>, operands...);
}

template <class A, class B, class Choice>
  requires detail::operands<3, A, B, Choice>
auto select(const A &a, const B &b, const Choice &choice) {
  detail::shape_t<A, B> result = a;
  if constexpr (detail::has_lanes<Choice>) {
    for (size_t i = 0; i < Choice::lane_count; ++i)
      if (detail::holds(choice[i])) result[i] = b[i];
  } else if (choice) {
    result = b;
  }
  return result;
}

} // namespace sycl
