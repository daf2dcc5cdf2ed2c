// What the work-items of a group or sub-group compute together.
#pragma once

#include <cassert>
#include <iterator>
#include <new>
#include <sycl/kernel/group.hpp>
#include <sycl/numeric/functional.hpp>

namespace sycl {
namespace detail {

// Each work-item has a slot of the work-group's scratch memory.
template <class T> struct slots {
  static_assert(std::is_trivially_destructible_v<T>, "SYCL: a group algorithm takes only trivially copyable values");

  char *first;
  size_t pitch;
  size_t count;

  T &operator[](size_t place) const { return *reinterpret_cast<T *>(first + place * pitch); }
  void fill(T value) const {
    for (size_t i = 0; i < count; ++i) (*this)[i] = value;
  }
};

// Everyone hands in a value, the leader turns the values into answers, and everyone takes their own.
template <class Group, class T, class Work> T together(const Group &members, const T &value, Work work) {
  static_assert(is_group_v<Group>,
                "SYCL: a group algorithm takes a group or a sub_group first, such as item.get_group()");
  const size_t place = members.get_local_linear_id();
  const size_t pitch = scratch_bytes / items_in_group() / 8 * 8;
  if constexpr (sizeof(T) > 32) assert(sizeof(T) <= pitch && "a work-group's values fit in Dagscope's 32 KiB");
  const slots<T> values{scratch() + (place_in_group() - place) * pitch, pitch, members.get_local_linear_range()};
  values[place] = value;
  group_barrier(members);
  if (place == 0) work(values);
  group_barrier(members);
  return values[place];
}

template <class Operation, class T> constexpr T needed_identity() {
  static_assert(has_known_identity_v<Operation, T>,
                "SYCL: this operation has no known identity, so give an initial value");
  return known_identity_v<Operation, T>;
}

template <class Group> constexpr void check_is_sub_group() {
  static_assert(std::is_same_v<Group, sub_group>, "SYCL: only a sub_group can shuffle, so pass item.get_sub_group()");
}

template <class Pointer> using pointee_t = std::remove_cvref_t<decltype(*std::declval<Pointer>())>;

// The joint algorithms give each member one run of the elements, so that they are combined in order.
template <class Group> struct share {
  share(const Group &members, size_t count) {
    const size_t each = (count + members.get_local_linear_range() - 1) / members.get_local_linear_range();
    first = std::min<size_t>(count, each * members.get_local_linear_id());
    last = std::min<size_t>(count, first + each);
  }
  size_t first;
  size_t last;
};

// A value that may be missing, for an operation with no identity.
template <class T> struct partial {
  partial() {}
  partial(const T &given) : present(true) { new (bytes) T(given); }

  const T &value() const { return *reinterpret_cast<const T *>(bytes); }

  template <class Operation> partial then(const partial &next, const Operation &combine) const {
    if (!present || !next.present) return present ? *this : next;
    return static_cast<T>(combine(value(), next.value()));
  }

  alignas(T) char bytes[sizeof(T)];
  bool present = false;
};

} // namespace detail

template <class Group, class T>
T group_broadcast(const Group &members, T value, typename Group::linear_id_type from = 0) {
  if constexpr (std::is_same_v<Group, sub_group>)
    return members.shuffle(value, from);
  else
    return detail::together(members, value, [=](auto values) { values.fill(values[from % values.count]); });
}
template <class Group, class T> T group_broadcast(const Group &members, T value, typename Group::id_type from) {
  return group_broadcast(members, value, detail::linear(from, members.get_local_range()));
}

template <class Group, class T> T select_from_group(const Group &members, T value, id<1> lane) {
  detail::check_is_sub_group<Group>();
  return members.shuffle(value, lane);
}
template <class Group, class T> T shift_group_left(const Group &members, T value, uint32_t delta = 1) {
  return select_from_group(members, value, members.get_local_linear_id() + delta);
}
template <class Group, class T> T shift_group_right(const Group &members, T value, uint32_t delta = 1) {
  return select_from_group(members, value, members.get_local_linear_id() - delta);
}
template <class Group, class T> T permute_group_by_xor(const Group &members, T value, uint32_t mask) {
  return select_from_group(members, value, members.get_local_linear_id() ^ mask);
}

// Neighbours are combined first, which keeps a sum of floats as exact as a device's tree does.
template <class Group, class T, class Operation> T reduce_over_group(const Group &members, T value, Operation combine) {
  return detail::together(members, value, [&](auto values) {
    for (size_t step = 1; step < values.count; step *= 2)
      for (size_t i = 0; i + step < values.count; i += 2 * step) values[i] = combine(values[i], values[i + step]);
    values.fill(values[0]);
  });
}
template <class Group, class V, class T, class Operation>
T reduce_over_group(const Group &members, V value, T initial, Operation combine) {
  return combine(initial, reduce_over_group(members, static_cast<T>(value), combine));
}

template <class Group, class T, class Operation>
T inclusive_scan_over_group(const Group &members, T value, Operation combine) {
  return detail::together(members, value, [&](auto values) {
    for (size_t i = 1; i < values.count; ++i) values[i] = combine(values[i - 1], values[i]);
  });
}
template <class Group, class V, class Operation, class T>
T inclusive_scan_over_group(const Group &members, V value, Operation combine, T initial) {
  return combine(initial, inclusive_scan_over_group(members, static_cast<T>(value), combine));
}

template <class Group, class V, class T, class Operation>
T exclusive_scan_over_group(const Group &members, V value, T initial, Operation combine) {
  return detail::together(members, static_cast<T>(value), [&](auto values) {
    for (size_t i = 0; i < values.count; ++i) {
      const T next = combine(initial, values[i]);
      values[i] = initial;
      initial = next;
    }
  });
}
template <class Group, class T, class Operation>
T exclusive_scan_over_group(const Group &members, T value, Operation combine) {
  return exclusive_scan_over_group(members, value, detail::needed_identity<Operation, T>(), combine);
}

template <class Group> bool any_of_group(const Group &members, bool holds) {
  return reduce_over_group(members, holds, logical_or<bool>());
}
template <class Group> bool all_of_group(const Group &members, bool holds) { return !any_of_group(members, !holds); }
template <class Group> bool none_of_group(const Group &members, bool holds) { return !any_of_group(members, holds); }

template <class Group, class T, class Test> bool any_of_group(const Group &members, T value, Test test) {
  return any_of_group(members, test(value));
}
template <class Group, class T, class Test> bool all_of_group(const Group &members, T value, Test test) {
  return all_of_group(members, test(value));
}
template <class Group, class T, class Test> bool none_of_group(const Group &members, T value, Test test) {
  return none_of_group(members, test(value));
}

template <class Group, class Pointer, class Test>
bool joint_any_of(const Group &members, Pointer first, Pointer last, Test test) {
  const detail::share mine(members, last - first);
  bool found = false;
  for (size_t i = mine.first; i < mine.last && !found; ++i) found = test(first[i]);
  return any_of_group(members, found);
}
template <class Group, class Pointer, class Test>
bool joint_all_of(const Group &members, Pointer first, Pointer last, Test test) {
  return !joint_any_of(members, first, last, [&](const auto &value) { return !test(value); });
}
template <class Group, class Pointer, class Test>
bool joint_none_of(const Group &members, Pointer first, Pointer last, Test test) {
  return !joint_any_of(members, first, last, test);
}

namespace detail {

template <class T, class Group, class Pointer, class Operation>
partial<T> fold(const share<Group> &mine, Pointer first, const Operation &combine) {
  partial<T> sum;
  for (size_t i = mine.first; i < mine.last; ++i) sum = sum.then(static_cast<T>(first[i]), combine);
  return sum;
}

template <class Operation> auto on_partials(const Operation &combine) {
  return [&](const auto &a, const auto &b) { return a.then(b, combine); };
}

template <class T, class Group, class Pointer, class Operation>
partial<T> joint_fold(const Group &members, Pointer first, Pointer last, const Operation &combine) {
  return reduce_over_group(members, fold<T>(share(members, last - first), first, combine), on_partials(combine));
}

template <bool Inclusive, class T, class Group, class In, class Out, class Operation>
Out joint_scan(const Group &members, In first, In last, Out out, partial<T> initial, const Operation &combine) {
  const share mine(members, last - first);
  partial<T> sum = exclusive_scan_over_group(members, fold<T>(mine, first, combine), initial, on_partials(combine));
  for (size_t i = mine.first; i < mine.last; ++i) {
    const partial<T> next = sum.then(static_cast<T>(first[i]), combine);
    out[i] = Inclusive ? next.value() : sum.value();
    sum = next;
  }
  group_barrier(members);
  return out + (last - first);
}

} // namespace detail

template <class Group, class Pointer, class T, class Operation>
T joint_reduce(const Group &members, Pointer first, Pointer last, T initial, Operation combine) {
  return detail::partial<T>(initial).then(detail::joint_fold<T>(members, first, last, combine), combine).value();
}
template <class Group, class Pointer, class Operation>
auto joint_reduce(const Group &members, Pointer first, Pointer last, Operation combine) {
  return joint_reduce(members, first, last, detail::needed_identity<Operation, detail::pointee_t<Pointer>>(), combine);
}

template <class Group, class In, class Out, class T, class Operation>
Out joint_exclusive_scan(const Group &members, In first, In last, Out out, T initial, Operation combine) {
  return detail::joint_scan<false, T>(members, first, last, out, initial, combine);
}
template <class Group, class In, class Out, class Operation>
Out joint_exclusive_scan(const Group &members, In first, In last, Out out, Operation combine) {
  const auto identity = detail::needed_identity<Operation, detail::pointee_t<Out>>();
  return joint_exclusive_scan(members, first, last, out, identity, combine);
}

template <class Group, class In, class Out, class Operation, class T>
Out joint_inclusive_scan(const Group &members, In first, In last, Out out, Operation combine, T initial) {
  return detail::joint_scan<true, T>(members, first, last, out, initial, combine);
}
template <class Group, class In, class Out, class Operation>
Out joint_inclusive_scan(const Group &members, In first, In last, Out out, Operation combine) {
  return detail::joint_scan<true, detail::pointee_t<Out>>(members, first, last, out, {}, combine);
}

} // namespace sycl
