// Reductions. The partial results live among the kernel's captures, which all its work-items share and the race check
// leaves alone. The work-item that finishes last writes the variable.
#pragma once

#include <span>
#include <sycl/kernel/group_algorithm.hpp>
#include <sycl/memory/accessor.hpp>

namespace sycl {

using std::dynamic_extent, std::span;

template <class T, class Operation, int Dimensions = 0> class reducer;

namespace detail {

template <class T, class Operation> struct combiner {
  Operation combine;
  partial<T> identity;
  // Whether the variable's old value is left out.
  bool starts_afresh;

  template <class... Given>
  combiner(const Operation &operation, const property_list &properties, const Given &...given)
      : combine(operation), identity(given...),
        starts_afresh(properties.has_property<sycl::property::reduction::initialize_to_identity>()) {
    static_assert(std::is_invocable_r_v<T, const Operation &, T, T>,
                  "SYCL: a reduction's operation must take two values of the variable's type, and give one");
    if constexpr (sizeof...(Given) == 0 && has_known_identity_v<Operation, T>)
      identity = known_identity_v<Operation, T>;
    if (starts_afresh && !identity.present)
      fail(errc::invalid, "initialize_to_identity needs the reduction's identity");
  }

  void write(T &variable, const partial<T> &result) const {
    variable = (starts_afresh ? identity : partial<T>(variable)).then(result, combine).value();
  }
};

struct reduction_base {};

template <class T, class Operation, class Target> struct scalar_reduction : reduction_base {
  scalar_reduction(const Target &target, const combiner<T, Operation> &how) : target(target), how(how) {}

  // What a work-item keeps while it runs.
  struct running {
    explicit running(scalar_reduction &all) : front(sum, all.how) {}
    partial<T> sum;
    reducer<T, Operation> front;
  };

  // Sums of equally many work-items are combined, as the digits of a counter carry. That is as exact as a tree.
  void finish(const running &mine, uint32_t items) {
    partial<T> sum = mine.sum;
    int level = 0;
    for (; (finished >> level & 1) != 0; ++level) sum = levels[level].then(sum, how.combine);
    levels[level] = sum;
    if (++finished < items) return;
    while (++level < 32)
      if ((finished >> level & 1) != 0) sum = levels[level].then(sum, how.combine);
    how.write(target[0], sum);
  }

  Target target;
  combiner<T, Operation> how;
  partial<T> levels[32];
  uint32_t finished = 0;
};

template <class T, class Operation, size_t Count> struct array_reduction : reduction_base {
  static_assert(Count != dynamic_extent,
                "SYCL: a reduction needs a span whose size is in its type, as in span<int, 8>");

  array_reduction(T *target, const combiner<T, Operation> &how) : target(target), how(how) {}

  struct running {
    explicit running(array_reduction &all) : front(all.sums, all.how) {}
    reducer<T, Operation, 1> front;
  };

  void finish(const running &, uint32_t items) {
    if (++finished < items) return;
    for (size_t i = 0; i < Count; ++i) how.write(target[i], sums[i]);
  }

  T *target;
  combiner<T, Operation> how;
  partial<T> sums[Count == dynamic_extent ? 1 : Count];
  uint32_t finished = 0;
};

template <class T, int Dimensions, class Allocator, class Operation>
auto reduce_into(buffer<T, Dimensions, Allocator> &variable, handler &group, const combiner<T, Operation> &how) {
  if (variable.size() != 1) fail(errc::invalid, "a reduction's buffer must have exactly one element");
  auto flat = variable.template reinterpret<T, 1>();
  const accessor<T> target(flat, group, how.starts_afresh ? property_list(no_init) : property_list());
  return scalar_reduction<T, Operation, accessor<T>>(target, how);
}

} // namespace detail

template <class T, class Operation> class reducer<T, Operation, 0> {
public:
  using value_type = T;
  using binary_operation = Operation;
  static constexpr int dimensions = 0;

  reducer(detail::partial<T> &sum, const detail::combiner<T, Operation> &how) : sum_(sum), how_(how) {}
  reducer(const reducer &) = delete;
  reducer &operator=(const reducer &) = delete;

  reducer &combine(const T &value) {
    sum_ = sum_.then(value, how_.combine);
    return *this;
  }
  T identity() const { return how_.identity.value(); }

#define DAGSCOPE_SYCL_OPERATOR(op, Family)                                                                             \
  reducer &operator op(const T &value) {                                                                               \
    static_assert(detail::is_one_of<Operation, Family>,                                                                \
                  "SYCL: " #op " is only for a reduction with " #Family ", so call combine(value) instead");           \
    return combine(value);                                                                                             \
  }
  DAGSCOPE_SYCL_OPERATOR(+=, plus);
  DAGSCOPE_SYCL_OPERATOR(*=, multiplies);
  DAGSCOPE_SYCL_OPERATOR(&=, bit_and);
  DAGSCOPE_SYCL_OPERATOR(|=, bit_or);
  DAGSCOPE_SYCL_OPERATOR(^=, bit_xor);
#undef DAGSCOPE_SYCL_OPERATOR
  reducer &operator++() { return *this += 1; }
  void operator++(int) { *this += 1; }

private:
  detail::partial<T> &sum_;
  const detail::combiner<T, Operation> &how_;
};

template <class T, class Operation> class reducer<T, Operation, 1> {
public:
  using value_type = T;
  using binary_operation = Operation;
  static constexpr int dimensions = 1;

  reducer(detail::partial<T> *sums, const detail::combiner<T, Operation> &how) : sums_(sums), how_(how) {}
  reducer(const reducer &) = delete;
  reducer &operator=(const reducer &) = delete;

  reducer<T, Operation> operator[](size_t index) const { return {sums_[index], how_}; }
  T identity() const { return how_.identity.value(); }

private:
  detail::partial<T> *sums_;
  const detail::combiner<T, Operation> &how_;
};

namespace detail {

template <class T>
concept not_properties = !std::is_convertible_v<T, property_list>;

} // namespace detail

template <class T, class Operation>
auto reduction(T *variable, Operation combine, const property_list &properties = {}) {
  return detail::scalar_reduction<T, Operation, T *>(variable, {combine, properties});
}
template <class T, detail::not_properties Operation>
auto reduction(T *variable, const std::type_identity_t<T> &identity, Operation combine,
               const property_list &properties = {}) {
  return detail::scalar_reduction<T, Operation, T *>(variable, {combine, properties, identity});
}

template <class T, size_t Count, class Operation>
auto reduction(span<T, Count> variables, Operation combine, const property_list &properties = {}) {
  return detail::array_reduction<T, Operation, Count>(variables.data(), {combine, properties});
}
template <class T, size_t Count, detail::not_properties Operation>
auto reduction(span<T, Count> variables, const std::type_identity_t<T> &identity, Operation combine,
               const property_list &properties = {}) {
  return detail::array_reduction<T, Operation, Count>(variables.data(), {combine, properties, identity});
}

template <class T, int Dimensions, class Allocator, class Operation>
auto reduction(buffer<T, Dimensions, Allocator> variable, handler &group, Operation combine,
               const property_list &properties = {}) {
  return detail::reduce_into(variable, group, detail::combiner<T, Operation>(combine, properties));
}
template <class T, int Dimensions, class Allocator, detail::not_properties Operation>
auto reduction(buffer<T, Dimensions, Allocator> variable, handler &group, const std::type_identity_t<T> &identity,
               Operation combine, const property_list &properties = {}) {
  return detail::reduce_into(variable, group, detail::combiner<T, Operation>(combine, properties, identity));
}

} // namespace sycl
