// Contexts. A platform has one device, and so has a context.
#pragma once

#include <sycl/runtime/device.hpp>
#include <sycl/runtime/property.hpp>

namespace sycl {

class context {
public:
  explicit context(const property_list &properties = {}) : context(device(), properties) {}
  explicit context(async_handler handler, const property_list &properties = {})
      : context(device(), std::move(handler), properties) {}
  explicit context(const device &only, const property_list &properties = {})
      : context(only, async_handler(), properties) {}
  explicit context(const device &only, async_handler handler, const property_list & = {})
      : state_(new detail::context_state{detail::inside::state(only), std::move(handler)}) {}
  explicit context(const platform &all, const property_list &properties = {})
      : context(all.get_devices(), properties) {}
  explicit context(const platform &all, async_handler handler, const property_list &properties = {})
      : context(all.get_devices(), std::move(handler), properties) {}
  explicit context(const std::vector<device> &devices, const property_list &properties = {})
      : context(only_one(devices), properties) {}
  explicit context(const std::vector<device> &devices, async_handler handler, const property_list &properties = {})
      : context(only_one(devices), std::move(handler), properties) {}

  backend get_backend() const noexcept { return backend::ext_dagscope; }
  bool is_host() const { return false; }
  platform get_platform() const { return detail::inside::make<device>(state_->device).get_platform(); }
  std::vector<device> get_devices() const { return get_platform().get_devices(); }
  template <class Descriptor> auto get_info() const { return detail::ask<Descriptor, detail::subject::context>(*this); }

  // No property applies to a context.
  template <class Property> bool has_property() const noexcept { return false; }
  template <class Property> Property get_property() const { return property_list().get_property<Property>(); }

  bool operator==(const context &) const = default;

private:
  friend detail::inside;
  explicit context(const detail::shared<detail::context_state> &state) : state_(state) {}

  static device only_one(const std::vector<device> &devices) {
    if (devices.empty()) detail::fail(errc::invalid, "a context needs at least one device");
    for (const device &other : devices)
      if (other != devices[0])
        detail::fail(errc::invalid, "a context's devices must share a platform, and each simulated device has its own");
    return devices[0];
  }

  detail::shared<detail::context_state> state_;
};

namespace detail {

// The context that a device's queues share unless they are given another.
inline context default_context(const device &owner) {
  constexpr int most_devices = 64;
  static context_state *contexts[most_devices];
  const uint32_t index = inside::state(owner);
  if (!contexts[index]) contexts[index] = new context_state{index, {}, 1};
  return inside::make<context>(shared<context_state>(contexts[index]));
}

} // namespace detail

template <class... Rest> exception::exception(const context &where, const Rest &...rest) : exception(rest...) {
  context_ = detail::inside::state(where);
}

inline context exception::get_context() const {
  if (!context_) detail::fail(errc::invalid, "this exception has no context");
  return detail::inside::make<context>(context_);
}

inline property::buffer::context_bound::context_bound(const context &bound) : state_(detail::inside::state(bound)) {}
inline context property::buffer::context_bound::get_context() const { return detail::inside::make<context>(state_); }

} // namespace sycl
