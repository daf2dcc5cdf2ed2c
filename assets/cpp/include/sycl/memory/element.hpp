// Which types can go to a device, and how the data view shows them.
#pragma once

#include <array>
#include <optional>
#include <sycl/detail/calls.hpp>
#include <sycl/numeric/lanes.hpp>
#include <tuple>
#include <variant>

namespace sycl {

template <class T> struct is_device_copyable : std::is_trivially_copyable<T> {};
template <class T> inline constexpr bool is_device_copyable_v = is_device_copyable<T>::value;

template <class T> struct is_device_copyable<const T> : is_device_copyable<T> {};
template <class T> struct is_device_copyable<std::optional<T>> : is_device_copyable<T> {};
template <class T, size_t N> struct is_device_copyable<std::array<T, N>> : is_device_copyable<T> {};
template <class A, class B> struct is_device_copyable<std::pair<A, B>> : is_device_copyable<std::tuple<A, B>> {};
template <class... T> struct is_device_copyable<std::tuple<T...>> : std::conjunction<is_device_copyable<T>...> {};
template <class... T> struct is_device_copyable<std::variant<T...>> : is_device_copyable<std::tuple<T...>> {};

namespace detail {

// A lambda's captures cannot be inspected one by one, so only what has a destructor to run is refused.
template <class T>
concept copyable_as_bytes = is_device_copyable_v<T> || std::is_trivially_destructible_v<T>;

template <class T> constexpr element element_of() {
  using plain = std::remove_cv_t<std::remove_all_extents_t<T>>;
  constexpr bool is_signed = std::is_signed_v<plain>;
  if constexpr (has_lanes<plain>)
    return element_of<lane_t<plain>>();
  else if constexpr (std::is_same_v<plain, half>)
    return element::f16;
  else if constexpr (std::is_same_v<plain, float>)
    return element::f32;
  else if constexpr (std::is_same_v<plain, double>)
    return element::f64;
  else if constexpr (!std::is_integral_v<plain>)
    return element::u8;
  else if constexpr (sizeof(plain) == 1)
    return is_signed ? element::i8 : element::u8;
  else if constexpr (sizeof(plain) == 2)
    return is_signed ? element::i16 : element::u16;
  else if constexpr (sizeof(plain) == 4)
    return is_signed ? element::i32 : element::u32;
  else
    return is_signed ? element::i64 : element::u64;
}

} // namespace detail
} // namespace sycl
