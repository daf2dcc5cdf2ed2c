// Events, which stand for submitted commands.
#pragma once

#include <sycl/runtime/queue_state.hpp>

namespace sycl {
namespace detail {

// States are used again rather than freed. The runtime knows an event by its address, so it forgets the old command
// then, and dropping an event needs no call.
struct event_state {
  shared<queue_state> queue;
  event_state *next_spare = nullptr;
  int references = 0;

  static inline event_state *spares = nullptr;

  static shared<event_state> take(const shared<queue_state> &queue) {
    event_state *const state = spares ? spares : new event_state;
    spares = state->next_spare;
    state->queue = queue;
    return shared<event_state>(state);
  }

  void retire() noexcept {
    queue = {};
    next_spare = spares;
    spares = this;
  }
};

} // namespace detail

class event {
public:
  event() = default;

  backend get_backend() const noexcept { return backend::ext_dagscope; }
  bool is_host() const { return false; }

  // An implementation may leave out the events that it no longer tracks.
  std::vector<event> get_wait_list() const { return {}; }

  void wait() const {
    if (!state_) return;
    detail::failure fault;
    detail::dagscope_sycl_event_wait(state_.get(), &fault);
    state_->queue->add_fault(fault);
  }
  void wait_and_throw() const {
    wait();
    if (state_) state_->queue->report_errors();
  }
  static void wait(const std::vector<event> &events) {
    for (const event &each : events) each.wait();
  }
  static void wait_and_throw(const std::vector<event> &events) {
    wait(events);
    for (const event &each : events)
      if (each.state_) each.state_->queue->report_errors();
  }

  template <class Descriptor> auto get_info() const {
    return detail::ask<Descriptor, detail::subject::event>(state_.get());
  }

  template <class Descriptor> auto get_profiling_info() const {
    if (!state_ || !state_->queue->properties.has_property<property::queue::enable_profiling>())
      detail::fail(errc::invalid,
                   "an event has times only if its queue was made with property::queue::enable_profiling");
    return detail::ask<Descriptor, detail::subject::event_profiling>([this](uint32_t moment) {
      if (moment > 0) wait();
      uint64_t nanoseconds = 0;
      detail::dagscope_sycl_event_time(state_.get(), moment, &nanoseconds);
      return nanoseconds;
    });
  }

  bool operator==(const event &) const = default;

private:
  friend detail::inside;
  detail::shared<detail::event_state> state_;
};

} // namespace sycl
