// Atomic references and fences.
#pragma once

#include <bit>
#include <sycl/detail/device.hpp>
#include <sycl/memory/multi_ptr.hpp>

namespace sycl {

inline void atomic_fence(memory_order order, memory_scope scope) {
  if (order != memory_order::relaxed)
    dagscope_fence(scope > memory_scope::work_group ? DAGSCOPE_SCOPE_DEVICE : DAGSCOPE_SCOPE_BLOCK);
}

template <class T, memory_order Order, memory_scope Scope,
          access::address_space Space = access::address_space::generic_space>
class atomic_ref {
  static_assert(std::is_pointer_v<T> || (std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)),
                "SYCL: an atomic_ref takes an integer or a floating-point number of 32 or 64 bits, or a pointer");
  static_assert(Order != memory_order::acquire && Order != memory_order::release,
                "SYCL: an atomic_ref's default order is relaxed, acq_rel or seq_cst");

  using bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

public:
  using value_type = T;
  using difference_type = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;
  static constexpr size_t required_alignment = sizeof(T);
  static constexpr bool is_always_lock_free = true;
  static constexpr memory_order default_read_order = Order == memory_order::acq_rel ? memory_order::acquire : Order;
  static constexpr memory_order default_write_order = Order == memory_order::acq_rel ? memory_order::release : Order;
  static constexpr memory_order default_read_modify_write_order = Order;
  static constexpr memory_scope default_scope = Scope;

  explicit atomic_ref(T &object) : object_(&object) {}
  template <std::same_as<T> Same> explicit atomic_ref(const Same &) {
    static_assert(sizeof(Same) == 0,
                  "SYCL: an atomic_ref needs memory that it can write, such as a read_write accessor's");
  }
  atomic_ref(const atomic_ref &) noexcept = default;
  atomic_ref &operator=(const atomic_ref &) = delete;

  bool is_lock_free() const noexcept { return true; }

  T load(memory_order = default_read_order, memory_scope = Scope) const noexcept {
    return begin(memory_order::relaxed, Scope);
  }
  operator T() const noexcept { return load(); }

  T exchange(T value, memory_order order = Order, memory_scope scope = Scope) const noexcept {
    const T old = begin(order, scope);
    commit(value);
    return old;
  }
  void store(T value, memory_order order = default_write_order, memory_scope scope = Scope) const noexcept {
    exchange(value, order, scope);
  }
  T operator=(T value) const noexcept {
    store(value);
    return value;
  }

  bool compare_exchange_strong(T &expected, T value, memory_order order = Order,
                               memory_scope scope = Scope) const noexcept {
    const auto wanted = std::bit_cast<bits>(expected);
    const T old = begin(order, scope);
    const bool matches = std::bit_cast<bits>(old) == wanted;
    if (matches)
      commit(value);
    else
      expected = old;
    return matches;
  }
  bool compare_exchange_strong(T &expected, T value, memory_order success, memory_order,
                               memory_scope scope = Scope) const noexcept {
    return compare_exchange_strong(expected, value, success, scope);
  }
  template <class... Orders> bool compare_exchange_weak(T &expected, T value, Orders... orders) const noexcept {
    return compare_exchange_strong(expected, value, orders...);
  }

  T fetch_add(difference_type operand, memory_order order = Order, memory_scope scope = Scope) const noexcept {
    const T old = begin(order, scope);
    if constexpr (std::is_integral_v<T>)
      dagscope_atomic_commit_sum(object_, sizeof(T), bits(old) + bits(operand));
    else
      commit(old + operand);
    return old;
  }
  T fetch_sub(difference_type operand, memory_order order = Order, memory_scope scope = Scope) const noexcept {
    return fetch_add(-operand, order, scope);
  }
  T operator+=(difference_type operand) const noexcept { return fetch_add(operand) + operand; }
  T operator-=(difference_type operand) const noexcept { return fetch_sub(operand) - operand; }
  T operator++() const noexcept { return *this += 1; }
  T operator--() const noexcept { return *this -= 1; }
  T operator++(int) const noexcept { return fetch_add(1); }
  T operator--(int) const noexcept { return fetch_sub(1); }

#define DAGSCOPE_SYCL_FETCH(name, ...)                                                                                 \
  T fetch_##name(T operand, memory_order order = Order, memory_scope scope = Scope) const noexcept {                   \
    const T old = begin(order, scope);                                                                                 \
    commit(__VA_ARGS__);                                                                                               \
    return old;                                                                                                        \
  }
#define DAGSCOPE_SYCL_BITWISE(name, op)                                                                                \
  DAGSCOPE_SYCL_FETCH(name, integer(old) op integer(operand));                                                         \
  T operator op## = (T operand) const noexcept { return integer(fetch_##name(operand)) op integer(operand); }
  DAGSCOPE_SYCL_FETCH(min, operand < old ? operand : old);
  DAGSCOPE_SYCL_FETCH(max, old < operand ? operand : old);
  DAGSCOPE_SYCL_BITWISE(and, &);
  DAGSCOPE_SYCL_BITWISE(or, |);
  DAGSCOPE_SYCL_BITWISE(xor, ^);
#undef DAGSCOPE_SYCL_BITWISE
#undef DAGSCOPE_SYCL_FETCH

private:
  static bits integer(T value) {
    static_assert(std::is_integral_v<T>, "SYCL: only an atomic_ref to an integer has bitwise operations");
    return std::bit_cast<bits>(value);
  }

  T begin(memory_order order, memory_scope scope) const {
    if (order != memory_order::acquire) atomic_fence(order, scope);
    return std::bit_cast<T>(static_cast<bits>(dagscope_atomic_begin(object_, sizeof(T))));
  }
  void commit(T value) const { dagscope_atomic_commit(object_, sizeof(T), std::bit_cast<bits>(value)); }

  T *object_;
};

// SYCL 1.2.1's spelling, which is always relaxed.
template <class T, access::address_space Space = access::address_space::global_space>
class atomic : public atomic_ref<T, memory_order::relaxed, memory_scope::device, Space> {
public:
  template <access::decorated Decorated>
  atomic(multi_ptr<T, Space, Decorated> pointer) : atomic::atomic_ref(*pointer) {}
};

#define DAGSCOPE_SYCL_FREE_FUNCTION(name)                                                                              \
  template <class T, access::address_space Space, class... Rest>                                                       \
  auto atomic_##name(atomic<T, Space> object, Rest &&...rest) {                                                        \
    return object.name(rest...);                                                                                       \
  }
DAGSCOPE_SYCL_FREE_FUNCTION(load);
DAGSCOPE_SYCL_FREE_FUNCTION(store);
DAGSCOPE_SYCL_FREE_FUNCTION(exchange);
DAGSCOPE_SYCL_FREE_FUNCTION(compare_exchange_strong);
DAGSCOPE_SYCL_FREE_FUNCTION(fetch_add);
DAGSCOPE_SYCL_FREE_FUNCTION(fetch_sub);
DAGSCOPE_SYCL_FREE_FUNCTION(fetch_and);
DAGSCOPE_SYCL_FREE_FUNCTION(fetch_or);
DAGSCOPE_SYCL_FREE_FUNCTION(fetch_xor);
DAGSCOPE_SYCL_FREE_FUNCTION(fetch_min);
DAGSCOPE_SYCL_FREE_FUNCTION(fetch_max);
#undef DAGSCOPE_SYCL_FREE_FUNCTION

} // namespace sycl
