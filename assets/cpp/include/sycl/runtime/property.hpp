// Properties of queues, buffers, accessors and reductions.
#pragma once

#include <mutex>
#include <sycl/runtime/exception.hpp>
#include <type_traits>

namespace sycl {
namespace detail {

struct property_base {};
template <int Number> struct numbered_property : property_base {
  static constexpr unsigned bit = 1U << Number;
};
template <class T>
concept property = std::is_base_of_v<property_base, T>;

} // namespace detail

namespace property {

namespace queue {
struct in_order : detail::numbered_property<0> {};
struct enable_profiling : detail::numbered_property<1> {};
} // namespace queue

namespace buffer {
struct use_host_ptr : detail::numbered_property<2> {};

class use_mutex : public detail::numbered_property<3> {
public:
  use_mutex(std::mutex &mutex) : mutex_(&mutex) {}
  std::mutex *get_mutex_ptr() const { return mutex_; }

private:
  std::mutex *mutex_;
};

class context_bound : public detail::numbered_property<4> {
public:
  context_bound(const context &bound);
  context get_context() const;

private:
  friend detail::inside;
  explicit context_bound(const detail::shared<detail::context_state> &state) : state_(state) {}
  detail::shared<detail::context_state> state_;
};
} // namespace buffer

struct no_init : detail::numbered_property<5> {};

namespace reduction {
struct initialize_to_identity : detail::numbered_property<6> {};
} // namespace reduction

} // namespace property

inline constexpr property::no_init no_init;

template <class T> struct is_property : std::bool_constant<detail::property<T>> {};
template <class T> inline constexpr bool is_property_v = is_property<T>::value;

class property_list {
public:
  template <detail::property... Properties> property_list(const Properties &...properties) { (add(properties), ...); }

  template <class Property> bool has_property() const noexcept { return (bits_ & Property::bit) != 0; }

  template <class Property> Property get_property() const {
    if (!has_property<Property>()) detail::fail(errc::invalid, "the object was not constructed with this property");
    if constexpr (std::is_same_v<Property, property::buffer::use_mutex>)
      return Property(*mutex_);
    else if constexpr (std::is_same_v<Property, property::buffer::context_bound>)
      return detail::inside::make<Property>(state_);
    else
      return Property();
  }

private:
  friend detail::inside;

  template <class Property> void add(const Property &property) {
    bits_ |= Property::bit;
    if constexpr (std::is_same_v<Property, property::buffer::use_mutex>) mutex_ = property.get_mutex_ptr();
    if constexpr (std::is_same_v<Property, property::buffer::context_bound>) state_ = detail::inside::state(property);
  }

  unsigned bits_ = 0;
  std::mutex *mutex_ = nullptr;
  // The context of `context_bound`.
  detail::shared<detail::context_state> state_;
};

} // namespace sycl
