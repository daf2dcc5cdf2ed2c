// How a built-in function goes from its operands, each a scalar or a vector, to the type of its result.
//
// The built-in functions take parameter packs. That makes them the worse match beside the standard library's, so a
// bare `sqrt(x)` or `min(a, b)` is not ambiguous after `using namespace sycl`.
#pragma once

#include <sycl/numeric/lanes.hpp>

namespace sycl::detail {

template <size_t Count, class... T>
concept operands = sizeof...(T) == Count && ((scalar<T> || has_lanes<T>) && ...);

template <class T> inline constexpr bool is_real = std::is_floating_point_v<T> || std::is_same_v<T, half>;

// The first vector among the types, or else the scalar that holds them all.
template <class A, class... Rest> constexpr auto shape_of() {
  if constexpr (has_lanes<A>)
    return typename A::template with_lanes<lane_t<A>>();
  else if constexpr (sizeof...(Rest) == 0)
    return A();
  else if constexpr ((has_lanes<Rest> || ...) || std::is_same_v<A, decltype(shape_of<Rest...>())>)
    return shape_of<Rest...>();
  else
    return decltype(A() + shape_of<Rest...>())();
}
template <class... T> using shape_t = decltype(shape_of<T...>());

// `Shape` with another type in its lanes.
template <class Shape, class Lane> struct reshaped : std::type_identity<Lane> {};
template <has_lanes Shape, class Lane>
struct reshaped<Shape, Lane> : std::type_identity<typename Shape::template with_lanes<Lane>> {};
template <class Shape, class Lane> using reshaped_t = typename reshaped<Shape, Lane>::type;

template <class Shape> struct truth : std::type_identity<bool> {};
template <has_lanes Shape> struct truth<Shape> : std::type_identity<typename Shape::truth_type> {};
template <class Shape> using truth_t = typename truth<Shape>::type;

// The type that a lane is computed in.
template <class Shape> using working_t = std::conditional_t<std::is_same_v<lane_t<Shape>, half>, float, lane_t<Shape>>;

// Applies `function` lane by lane, with each operand converted to `Working`.
template <class Result, class Working, class Function, class... T>
constexpr Result lanewise(Function function, const T &...operands) {
  static_assert(((!has_lanes<T> || lane_count<T> == lane_count<Result>) && ...),
                "SYCL: the vectors given to a built-in function must have the same number of elements");
  if constexpr (has_lanes<Result>) {
    Result result;
    for (size_t i = 0; i < lane_count<Result>; ++i)
      result[i] = static_cast<lane_t<Result>>(function(static_cast<Working>(lane(operands, i))...));
    return result;
  } else {
    return static_cast<Result>(function(static_cast<Working>(operands)...));
  }
}

template <class Function, class... T> constexpr shape_t<T...> on_numbers(Function function, const T &...operands) {
  return lanewise<shape_t<T...>, working_t<shape_t<T...>>>(function, operands...);
}

template <class Function, class... T> constexpr shape_t<T...> on_reals(Function function, const T &...operands) {
  static_assert(is_real<lane_t<shape_t<T...>>>,
                "SYCL: this function takes float, double or half, so convert the integer first");
  return on_numbers(function, operands...);
}

template <class Function, class... T> constexpr shape_t<T...> on_integers(Function function, const T &...operands) {
  static_assert(std::is_integral_v<lane_t<shape_t<T...>>>, "SYCL: this function takes integers only");
  return on_numbers(function, operands...);
}

// The lanes of a `vec` that holds a truth are -1 where it holds.
template <class Function, class... T> constexpr auto test(Function function, const T &...operands) {
  using shape = shape_t<T...>;
  const auto all_ones = [&](auto... values) { return function(values...) ? -1 : 0; };
  return lanewise<truth_t<shape>, working_t<shape>>(all_ones, operands...);
}

} // namespace sycl::detail

// These define the function `name`, given what it computes from one lane of each operand.
#define DAGSCOPE_SYCL_FUNCTION(apply, count, name, parameters, ...)                                                    \
  template <class... T>                                                                                                \
    requires sycl::detail::operands<count, T...>                                                                       \
  auto name(const T &...operands) {                                                                                    \
    return sycl::detail::apply([] parameters { return __VA_ARGS__; }, operands...);                                    \
  }
#define DAGSCOPE_SYCL_UNARY(apply, name, ...) DAGSCOPE_SYCL_FUNCTION(apply, 1, name, (auto x), __VA_ARGS__)
#define DAGSCOPE_SYCL_BINARY(apply, name, ...) DAGSCOPE_SYCL_FUNCTION(apply, 2, name, (auto x, auto y), __VA_ARGS__)
#define DAGSCOPE_SYCL_TERNARY(apply, name, ...)                                                                        \
  DAGSCOPE_SYCL_FUNCTION(apply, 3, name, (auto x, auto y, auto z), __VA_ARGS__)
