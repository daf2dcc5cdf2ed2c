// The operations that reductions and group algorithms combine with, and their identities.
#pragma once

#include <functional>
#include <limits>
#include <sycl/numeric/integer.hpp>

namespace sycl {

using std::bit_and, std::bit_or, std::bit_xor, std::logical_and, std::logical_or, std::multiplies, std::plus;

#define DAGSCOPE_SYCL_EXTREME(name, of_vectors, of_others)                                                             \
  template <class T = void> struct name {                                                                              \
    T operator()(const T &x, const T &y) const {                                                                       \
      if constexpr (detail::has_lanes<T>)                                                                              \
        return sycl::of_vectors(x, y);                                                                                 \
      else                                                                                                             \
        return of_others;                                                                                              \
    }                                                                                                                  \
  };                                                                                                                   \
  template <> struct name<void> {                                                                                      \
    template <class A, class B> auto operator()(const A &x, const B &y) const {                                        \
      return name<std::common_type_t<A, B>>()(x, y);                                                                   \
    }                                                                                                                  \
  };
DAGSCOPE_SYCL_EXTREME(minimum, min, y < x ? y : x);
DAGSCOPE_SYCL_EXTREME(maximum, max, x < y ? y : x);
#undef DAGSCOPE_SYCL_EXTREME

namespace detail {

template <class Operation, template <class> class Family> inline constexpr bool is_one_of = false;
template <class T, template <class> class Family> inline constexpr bool is_one_of<Family<T>, Family> = true;

// Gives nothing if the identity is not known.
template <class Operation, class T> constexpr auto identity_of() {
  using number = lane_t<T>;
  using limits = std::numeric_limits<number>;
  if constexpr (!scalar<number>)
    return;
  else if constexpr (is_one_of<Operation, plus> || is_one_of<Operation, bit_or> || is_one_of<Operation, bit_xor> ||
                     is_one_of<Operation, logical_or>)
    return T(number(0));
  else if constexpr (is_one_of<Operation, multiplies> || is_one_of<Operation, logical_and>)
    return T(number(1));
  else if constexpr (is_one_of<Operation, bit_and>)
    return T(static_cast<number>(-1));
  else if constexpr (is_one_of<Operation, minimum>)
    return T(limits::has_infinity ? limits::infinity() : limits::max());
  else if constexpr (is_one_of<Operation, maximum>)
    return T(limits::has_infinity ? number(-limits::infinity()) : limits::lowest());
}

template <class Operation, class T>
concept has_identity = !std::is_void_v<decltype(identity_of<Operation, T>())>;

} // namespace detail

template <class Operation, class T> struct known_identity {};
template <class Operation, class T>
  requires detail::has_identity<std::remove_cv_t<Operation>, std::remove_cv_t<T>>
struct known_identity<Operation, T> {
  static constexpr T value = detail::identity_of<std::remove_cv_t<Operation>, std::remove_cv_t<T>>();
};
template <class Operation, class T> inline constexpr T known_identity_v = known_identity<Operation, T>::value;

template <class Operation, class T> struct has_known_identity : std::bool_constant < requires {
  known_identity<Operation, T>::value;
}>{};
template <class Operation, class T>
inline constexpr bool has_known_identity_v = has_known_identity<Operation, T>::value;

} // namespace sycl
