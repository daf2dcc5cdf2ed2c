// Queues, and their shortcuts for command groups with no accessors.
#pragma once

#include <sycl/runtime/handler.hpp>

namespace sycl {
namespace detail {

// What a shortcut waits for: an event, a vector of them, or a braced list.
class dependencies {
public:
  dependencies() = default;
  dependencies(const event &one) : events_(&one, 1) {}
  dependencies(const std::vector<event> &many) : events_(many) {}
  dependencies(std::initializer_list<event> many) : events_(many.begin(), many.size()) {}

  void add_to(handler &group) const {
    for (const event &each : events_) group.depends_on(each);
  }

private:
  std::span<const event> events_;
};

template <class T>
concept not_events = !std::is_same_v<T, event> && !std::is_same_v<T, std::vector<event>>;

} // namespace detail

class queue {
  using unnamed = detail::unnamed_kernel;
  using after = detail::dependencies;

public:
  explicit queue(const property_list &properties = {}) : queue(device(), properties) {}
  explicit queue(const async_handler &handler, const property_list &properties = {})
      : queue(device(), handler, properties) {}

  explicit queue(const device &on, const property_list &properties = {}) : queue(on, async_handler(), properties) {}
  explicit queue(const device &on, const async_handler &handler, const property_list &properties = {})
      : queue(detail::default_context(on), on, handler, properties) {}

  explicit queue(const context &owner, const device &on, const property_list &properties = {})
      : queue(owner, on, async_handler(), properties) {}
  [[gnu::noinline]] explicit queue(const context &owner, const device &on, const async_handler &handler,
                                   const property_list &properties = {}) {
    const uint32_t index = detail::inside::state(on);
    if (index != detail::inside::state(owner)->device)
      detail::fail(errc::invalid, "this device is not in that context");
    state_ = detail::shared(new detail::queue_state{owner, properties, handler});
    detail::dagscope_sycl_queue_create(state_.get(), index, is_in_order(),
                                       has_property<property::queue::enable_profiling>(), this);
  }

  template <detail::selector Selector>
  explicit queue(const Selector &selector, const property_list &properties = {})
      : queue(device(selector), properties) {}
  template <detail::selector Selector>
  explicit queue(const Selector &selector, const async_handler &handler, const property_list &properties = {})
      : queue(device(selector), handler, properties) {}

  // A context has one device, so the selector can only take it or leave it.
  template <detail::selector Selector>
  explicit queue(const context &owner, const Selector &selector, const property_list &properties = {})
      : queue(owner, selector, async_handler(), properties) {}
  template <detail::selector Selector>
  explicit queue(const context &owner, const Selector &selector, const async_handler &handler,
                 const property_list &properties = {})
      : queue(owner, accepted(owner.get_devices()[0], selector), handler, properties) {}

  backend get_backend() const noexcept { return backend::ext_dagscope; }
  context get_context() const { return state_->owner; }
  device get_device() const { return detail::inside::make<device>(detail::inside::state(state_->owner)->device); }
  bool is_in_order() const { return has_property<property::queue::in_order>(); }
  bool is_host() const { return false; }
  template <class Descriptor> auto get_info() const { return detail::ask<Descriptor, detail::subject::queue>(*this); }
  template <class Property> bool has_property() const noexcept { return state_->properties.has_property<Property>(); }
  template <class Property> Property get_property() const { return state_->properties.get_property<Property>(); }

  template <class Group> event submit(Group &&fill) {
    constexpr bool is_callable = std::is_invocable_v<Group &, handler &>;
    static_assert(is_callable, "SYCL: submit takes a function of one `sycl::handler &`");
    event result;
    handler group(state_);
    if constexpr (is_callable) fill(group);
    group.submit(result);
    return result;
  }
  template <class Group> event submit(Group &&fill, const queue &fallback) {
    try {
      return submit(fill);
    } catch (const exception &) {
      return queue(fallback).submit(fill);
    }
  }

  [[gnu::noinline]] void wait() {
    detail::failure fault;
    detail::dagscope_sycl_queue_wait(state_.get(), &fault);
    state_->add_fault(fault);
  }
  void throw_asynchronous() { state_->report_errors(); }
  void wait_and_throw() {
    wait();
    throw_asynchronous();
  }

  template <class Name = unnamed, class Kernel> event single_task(const Kernel &kernel) {
    return single_task<Name>(after(), kernel);
  }
  template <class Name = unnamed, class Kernel> event single_task(after events, const Kernel &kernel) {
    return submit_after(events, [&](handler &group) { group.single_task<Name>(kernel); });
  }

#define DAGSCOPE_SYCL_PARALLEL_FOR(Space, ...)                                                                         \
  template <class Name = unnamed __VA_ARGS__, detail::not_events First, class... Rest>                                 \
  event parallel_for(Space space, const First &first, const Rest &...rest) {                                           \
    return submit([&](handler &group) { group.parallel_for<Name>(space, first, rest...); });                           \
  }                                                                                                                    \
  template <class Name = unnamed __VA_ARGS__, class... Rest>                                                           \
  event parallel_for(Space space, after events, const Rest &...rest) {                                                 \
    return submit_after(events, [&](handler &group) { group.parallel_for<Name>(space, rest...); });                    \
  }
  DAGSCOPE_SYCL_PARALLEL_FOR(range<1>);
  DAGSCOPE_SYCL_PARALLEL_FOR(range<2>);
  DAGSCOPE_SYCL_PARALLEL_FOR(range<3>);
  DAGSCOPE_SYCL_PARALLEL_FOR(nd_range<Dimensions>, , int Dimensions);
#undef DAGSCOPE_SYCL_PARALLEL_FOR

  event memcpy(void *to, const void *from, size_t bytes, after events = {}) {
    return submit_after(events, [&](handler &group) { group.memcpy(to, from, bytes); });
  }
  template <class T> event copy(const T *from, T *to, size_t count, after events = {}) {
    return submit_after(events, [&](handler &group) { group.copy(from, to, count); });
  }
  event memset(void *to, int value, size_t bytes, after events = {}) {
    return submit_after(events, [&](handler &group) { group.memset(to, value, bytes); });
  }
  template <class T> event fill(void *to, const T &pattern, size_t count, after events = {}) {
    return submit_after(events, [&](handler &group) { group.fill(to, pattern, count); });
  }
  event prefetch(const void *pointer, size_t bytes, after events = {}) {
    return submit_after(events, [&](handler &group) { group.prefetch(pointer, bytes); });
  }
  event mem_advise(const void *pointer, size_t bytes, int advice, after events = {}) {
    return submit_after(events, [&](handler &group) { group.mem_advise(pointer, bytes, advice); });
  }

  // These take placeholder accessors.
  template <class From, class To> event copy(const From &from, const To &to) {
    return submit([&](handler &group) { group.copy(from, to); });
  }
  template <detail::buffer_accessor To> event fill(const To &to, const typename To::value_type &pattern) {
    return submit([&](handler &group) { group.fill(to, pattern); });
  }
  template <detail::buffer_accessor Accessor> event update_host(const Accessor &part) {
    return submit([&](handler &group) { group.update_host(part); });
  }

  event ext_oneapi_submit_barrier() {
    return submit([](handler &group) { group.ext_oneapi_barrier(); });
  }
  event ext_oneapi_submit_barrier(const std::vector<event> &events) {
    return submit([&](handler &group) { group.ext_oneapi_barrier(events); });
  }
  bool ext_oneapi_empty() const { return detail::dagscope_sycl_queue_is_idle(state_.get()) != 0; }

  bool operator==(const queue &) const = default;

private:
  friend detail::inside;

  template <class Selector> static device accepted(const device &only, const Selector &selector) {
    if (selector(only) < 0) detail::fail(errc::runtime, "the selector gave the context's device a negative score");
    return only;
  }

  template <class Group> event submit_after(const after &events, const Group &fill) {
    return submit([&](handler &group) {
      events.add_to(group);
      fill(group);
    });
  }

  detail::shared<detail::queue_state> state_;
};

} // namespace sycl
