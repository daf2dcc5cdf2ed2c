// A command group: what it requires, what it waits for, and its one action.
#pragma once

#include <cstring>
#include <sycl/kernel/launch.hpp>
#include <sycl/memory/local_accessor.hpp>
#include <sycl/runtime/event.hpp>

namespace sycl {
namespace detail {

template <class Task> struct host_task_closure {
  Task task;
  shared<queue_state> queue;

  static void run(void *self) noexcept {
    auto *const closure = static_cast<host_task_closure *>(self);
    try {
      closure->task();
    } catch (...) {
      closure->queue->add_error(std::current_exception());
    }
    delete closure;
  }
};

template <class T>
concept buffer_accessor = requires(const T &candidate) { candidate.is_placeholder(); };

inline region bytes_at(const void *pointer, size_t count, size_t size = 1) {
  return {nullptr, reinterpret_cast<uintptr_t>(pointer), saturated(uint64_t{count} * size)};
}

} // namespace detail

class handler {
  using action = detail::action;
  using unnamed = detail::unnamed_kernel;

public:
  handler(const handler &) = delete;
  handler &operator=(const handler &) = delete;

  [[gnu::noinline]] ~handler() {
    if (group_.what != action::host_task)
      std::free(group_.data);
    else if (discard_task_)
      discard_task_(group_.data);
    for (void *state : events_) detail::shared<detail::event_state>::release(static_cast<detail::event_state *>(state));
    for (const detail::requirement &held : requirements_)
      detail::shared<detail::buffer_state>::release(static_cast<detail::buffer_state *>(held.buffer));
  }

  template <class T, int Dimensions, access_mode Mode, target Target, access::placeholder Placeholder>
  void require(const accessor<T, Dimensions, Mode, Target, Placeholder> &wanted) {
    const auto &box = detail::inside::state(wanted);
    if (!box.owner()) detail::fail(errc::invalid, "this accessor has no buffer, so it cannot be required");
    detail::require(*this, box.required(Mode, sizeof(T)));
  }

  void depends_on(const event &earlier) {
    detail::event_state *const state = detail::inside::state(earlier).get();
    detail::shared<detail::event_state>::retain(state);
    if (state) events_.add(state);
  }
  void depends_on(std::initializer_list<event> earlier) {
    for (const event &each : earlier) depends_on(each);
  }
  void depends_on(const std::vector<event> &earlier) {
    for (const event &each : earlier) depends_on(each);
  }

  template <class Name = unnamed, class Kernel> void single_task(const Kernel &kernel) {
    launch<Name, Kernel>(action::single_task, detail::task_launch<std::decay_t<Kernel>>{kernel}, range<1>(1),
                         range<1>(1));
  }

  // There is one of each for each number of dimensions, so that a number or a braced list can be the range.
#define DAGSCOPE_SYCL_PARALLEL_FOR(Dimensions)                                                                         \
  template <class Name = unnamed, class... Rest> void parallel_for(range<Dimensions> global, const Rest &...rest) {    \
    over_range<Name>(global, rest...);                                                                                 \
  }
  DAGSCOPE_SYCL_PARALLEL_FOR(1);
  DAGSCOPE_SYCL_PARALLEL_FOR(2);
  DAGSCOPE_SYCL_PARALLEL_FOR(3);
#undef DAGSCOPE_SYCL_PARALLEL_FOR

  template <class Name = unnamed, int Dimensions, class... Rest>
  void parallel_for(nd_range<Dimensions> space, const Rest &...rest) {
    split<Name, true>(space, std::make_index_sequence<sizeof...(Rest) - 1>(), rest...);
  }

  template <class Name = unnamed, class Kernel, int Dimensions>
  void parallel_for_work_group(range<Dimensions> groups, range<Dimensions> local, const Kernel &kernel) {
    const detail::hierarchical_launch<Dimensions, Kernel> captures{groups, local, kernel};
    launch<Name, Kernel>(action::hierarchical_kernel, captures, groups, local);
  }
  template <class Name = unnamed, class Kernel, int Dimensions>
  void parallel_for_work_group(range<Dimensions> groups, const Kernel &kernel) {
    parallel_for_work_group<Name>(groups, range<Dimensions>() + 1, kernel);
  }

  template <class Task> void host_task(Task &&task) {
    using closure = detail::host_task_closure<std::decay_t<Task>>;
    constexpr bool is_callable = std::is_invocable_v<std::decay_t<Task> &>;
    static_assert(is_callable,
                  "SYCL: a host task takes no parameters, since Dagscope has no interop_handle to give it");
    if constexpr (is_callable) {
      choose(action::host_task);
      group_.entry = closure::run;
      group_.data = new closure{std::forward<Task>(task), queue_};
      discard_task_ = [](void *data) { delete static_cast<closure *>(data); };
    }
  }

  void memcpy(void *to, const void *from, size_t bytes) {
    move(detail::bytes_at(to, bytes), detail::bytes_at(from, bytes));
  }
  template <class T> void copy(const T *from, T *to, size_t count) {
    move(detail::bytes_at(to, count, sizeof(T)), detail::bytes_at(from, count, sizeof(T)));
  }

  template <detail::buffer_accessor From, class T> void copy(const From &from, T *to) {
    move(detail::bytes_at(to, from.byte_size()), read_from(from));
  }
  template <class T, detail::buffer_accessor To> void copy(const T *from, const To &to) {
    move(write_to(to), detail::bytes_at(from, to.byte_size()));
  }
  template <detail::buffer_accessor From, class T> void copy(const From &from, const std::shared_ptr<T> &to) {
    copy(from, keep(from, to));
  }
  template <class T, detail::buffer_accessor To> void copy(const std::shared_ptr<T> &from, const To &to) {
    copy(keep(to, from), to);
  }
  template <detail::buffer_accessor From, detail::buffer_accessor To> void copy(const From &from, const To &to) {
    if (to.byte_size() < from.byte_size())
      detail::fail(errc::invalid, "this copy's destination is smaller than its source");
    move(write_to(to), read_from(from));
  }

  void memset(void *to, int value, size_t bytes) { fill(to, static_cast<unsigned char>(value), bytes); }
  template <class T> void fill(void *to, const T &pattern, size_t count) {
    repeat(detail::bytes_at(to, count, sizeof(T)), &pattern, sizeof(T));
  }
  template <detail::buffer_accessor To> void fill(const To &to, const typename To::value_type &pattern) {
    repeat(write_to(to), &pattern, sizeof(pattern));
  }

  template <detail::buffer_accessor Accessor> void update_host(const Accessor &part) {
    choose(action::update_host);
    group_.from = region_of(part);
  }

  void prefetch(const void *pointer, size_t bytes) {
    choose(action::prefetch);
    group_.from = detail::bytes_at(pointer, bytes);
  }
  // What advice means is up to each device, and a simulated one takes none.
  void mem_advise(const void *, size_t, int) { choose(action::none); }

  void ext_oneapi_barrier() { choose(action::barrier); }
  void ext_oneapi_barrier(const std::vector<event> &earlier) {
    choose(action::wait_for_events);
    depends_on(earlier);
  }

private:
  friend detail::inside;
  friend class queue;
  friend void detail::require(handler &group, const detail::requirement &wanted);
  friend size_t detail::reserve_local(handler &group, size_t count, size_t size, size_t alignment);

  explicit handler(const detail::shared<detail::queue_state> &queue) : queue_(queue) {}

  [[gnu::noinline]] void submit(event &result) {
    group_.queue = queue_.get();
    group_.requirements = requirements_.begin();
    group_.requirement_count = requirements_.size();
    group_.events = events_.begin();
    group_.event_count = events_.size();
    auto state = detail::event_state::take(queue_);
    detail::failure error;
    detail::dagscope_sycl_submit(&group_, state.get(), &error);
    detail::check(error);
    // From here on a host task owns its closure.
    discard_task_ = nullptr;
    detail::inside::state(result) = std::move(state);
  }

  [[gnu::noinline]] void choose(action what, const void *data = nullptr, size_t bytes = 0) {
    if (has_action_)
      detail::fail(errc::invalid,
                   "a command group holds one kernel or memory operation, so submit the second on its own");
    has_action_ = true;
    group_.what = what;
    if (data) group_.data = std::memcpy(std::malloc(bytes), data, bytes);
    group_.data_bytes = bytes;
  }

  template <class Name, class Kernel, class Launch, int Dimensions>
  void launch(action what, const Launch &captures, const range<Dimensions> &global, const range<Dimensions> &local) {
    choose(what, &captures, sizeof(Launch));
    group_.name = detail::kernel_name<Name, Kernel>();
    group_.entry = Launch::run;
    group_.dimensions = Dimensions;
    for (int d = 0; d < Dimensions; ++d) {
      group_.global[d] = global[d];
      group_.local[d] = local[d];
    }
  }

  template <class Name, int Dimensions, class... Rest> void over_range(range<Dimensions> global, const Rest &...rest) {
    split<Name, false>(nd_range<Dimensions>(global, {}), std::make_index_sequence<sizeof...(Rest) - 1>(), rest...);
  }
  template <class Name, int Dimensions, class Kernel>
  void over_range(range<Dimensions> global, const id<Dimensions> &offset, const Kernel &kernel) {
    split<Name, false>(nd_range<Dimensions>(global, {}, offset), std::index_sequence<>(), kernel);
  }

  // The kernel comes last, after the reductions at `Places`.
  template <class Name, bool HasGroups, int Dimensions, size_t... Places, class... Rest>
  void split(const nd_range<Dimensions> &space, std::index_sequence<Places...> places, const Rest &...rest) {
    using kernel = std::decay_t<__type_pack_element<sizeof...(Places), Rest...>>;
    using captures = detail::parallel_launch<HasGroups, Dimensions, kernel, decltype(places),
                                             __type_pack_element<Places, Rest...>...>;
    const void *const given[] = {reinterpret_cast<const void *>(&rest)...};
    const captures all{{*static_cast<const __type_pack_element<Places, Rest...> *>(given[Places])}...,
                       space.get_global_range(),
                       space.get_offset(),
                       *static_cast<const kernel *>(given[sizeof...(Places)])};
    launch<Name, kernel>(HasGroups ? action::nd_range_kernel : action::range_kernel, all, space.get_global_range(),
                         space.get_local_range());
  }

  void move(const detail::region &to, const detail::region &from) {
    choose(action::copy);
    group_.to = to;
    group_.from = from;
  }
  void repeat(const detail::region &to, const void *pattern, size_t bytes) {
    choose(action::fill, pattern, bytes);
    group_.to = to;
  }

  template <class Accessor> detail::region region_of(const Accessor &part) {
    if (part.is_placeholder()) require(part);
    return detail::inside::state(part).as_region(sizeof(typename Accessor::value_type));
  }
  template <class T, int Dimensions, access_mode Mode, target Target, access::placeholder Placeholder>
  detail::region read_from(const accessor<T, Dimensions, Mode, Target, Placeholder> &from) {
    static_assert(Mode == access_mode::read || Mode == access_mode::read_write,
                  "SYCL: a copy's source must be an accessor that reads, and the source comes first");
    return region_of(from);
  }
  template <class Accessor> detail::region write_to(const Accessor &to) {
    static_assert(!std::is_const_v<typename Accessor::value_type>,
                  "SYCL: the destination of a copy or fill must be an accessor that writes");
    return region_of(to);
  }

  // The memory must outlast the copy, so it is held until the buffer ends, which then waits for its commands.
  template <class Accessor, class T> static auto *keep(const Accessor &part, const std::shared_ptr<T> &memory) {
    if (detail::buffer_state *const buffer = detail::inside::state(part).owner())
      buffer->hold(new detail::shared_host_data<T>(memory));
    return memory.get();
  }

  detail::shared<detail::queue_state> queue_;
  detail::command_group group_ = {};
  detail::list<detail::requirement> requirements_;
  detail::list<void *> events_;
  bool has_action_ = false;
  void (*discard_task_)(void *) = nullptr;
};

[[gnu::noinline]] inline void detail::require(handler &group, const requirement &wanted) {
  auto *const buffer = static_cast<buffer_state *>(wanted.buffer);
  const auto &bound = inside::state(buffer->properties);
  if (bound && bound != inside::state(group.queue_->owner))
    fail(errc::invalid, "this buffer is bound to another context than the queue's");
  shared<buffer_state>::retain(buffer);
  group.requirements_.add(wanted);
}

inline size_t detail::reserve_local(handler &group, size_t count, size_t size, size_t alignment) {
  const uint64_t offset = (uint64_t{group.group_.local_bytes} + alignment - 1) / alignment * alignment;
  group.group_.local_bytes = saturated(offset + uint64_t{count} * size);
  return offset;
}

} // namespace sycl
