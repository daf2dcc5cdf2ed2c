// Index spaces and points in them: `range`, `id`, `item` and `nd_range`.
#pragma once

#include <cstdint>
#include <sycl/detail/shared.hpp>
#include <sycl/enums.hpp>
#include <type_traits>

namespace sycl {

template <int Dimensions = 1> class range;
template <int Dimensions = 1> class id;
template <int Dimensions = 1, bool WithOffset = true> class item;

namespace detail {

// Any number will do, since a program written for 64 bits passes `uint64_t` where `size_t` is wanted.
template <int Dimensions, class... Numbers>
concept coordinates_for = sizeof...(Numbers) == Dimensions && (std::is_convertible_v<const Numbers &, size_t> && ...);

// A size past 32 bits stays too large, so that it is refused rather than cut down to a small one.
template <class Number> constexpr size_t saturated(const Number &size) {
  if constexpr (std::is_integral_v<Number> && sizeof(Number) > sizeof(size_t))
    return static_cast<uint64_t>(size) > SIZE_MAX ? SIZE_MAX : static_cast<size_t>(size);
  else
    return static_cast<size_t>(size);
}

// The operators live beside this base class, so that only expressions with an `id` or a `range` consider them.
namespace indexing {

template <int Dimensions> class coordinates {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "SYCL: an index space has 1, 2 or 3 dimensions");

public:
  static constexpr int dimensions = Dimensions;

  constexpr size_t get(int dimension) const { return values_[dimension]; }
  constexpr size_t &operator[](int dimension) { return values_[dimension]; }
  constexpr size_t operator[](int dimension) const { return values_[dimension]; }

protected:
  constexpr coordinates() = default;
  template <class... Sizes> constexpr explicit coordinates(size_t first, Sizes... rest) : values_{first, rest...} {}

private:
  size_t values_[Dimensions] = {};
};

template <class T>
concept whole = std::is_integral_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, size_t>);

template <class A, class B> struct combined {};
template <int D> struct combined<id<D>, id<D>> : std::type_identity<id<D>> {};
template <int D> struct combined<id<D>, range<D>> : std::type_identity<id<D>> {};
template <int D> struct combined<range<D>, id<D>> : std::type_identity<id<D>> {};
template <int D, bool O> struct combined<id<D>, item<D, O>> : std::type_identity<id<D>> {};
template <int D, bool O> struct combined<item<D, O>, id<D>> : std::type_identity<id<D>> {};
template <int D> struct combined<range<D>, range<D>> : std::type_identity<range<D>> {};
template <int D, whole N> struct combined<id<D>, N> : std::type_identity<id<D>> {};
template <int D, whole N> struct combined<N, id<D>> : std::type_identity<id<D>> {};
template <int D, whole N> struct combined<range<D>, N> : std::type_identity<range<D>> {};
template <int D, whole N> struct combined<N, range<D>> : std::type_identity<range<D>> {};

template <class A, class B> using combined_t = typename combined<A, B>::type;

template <class T> constexpr size_t along(const T &operand, int dimension) {
  if constexpr (whole<T>)
    return static_cast<size_t>(operand);
  else
    return operand[dimension];
}

template <class A, class B, class Result = combined_t<A, B>> constexpr bool operator==(const A &a, const B &b) {
  for (int d = 0; d < Result::dimensions; ++d)
    if (along(a, d) != along(b, d)) return false;
  return true;
}

#define DAGSCOPE_SYCL_OPERATOR(op, condition)                                                                          \
  template <class A, class B, class Result = combined_t<A, B>>                                                         \
    requires(condition)                                                                                                \
  constexpr Result operator op(const A &a, const B &b) {                                                               \
    Result result;                                                                                                     \
    for (int d = 0; d < Result::dimensions; ++d) result[d] = along(a, d) op along(b, d);                               \
    return result;                                                                                                     \
  }
#define DAGSCOPE_SYCL_ARITHMETIC(op)                                                                                   \
  DAGSCOPE_SYCL_OPERATOR(op, true);                                                                                    \
  template <class A, class B>                                                                                          \
    requires std::is_same_v<A, combined_t<A, B>>                                                                       \
  constexpr A &operator op## = (A & a, const B &b) {                                                                   \
    return a = a op b;                                                                                                 \
  }

DAGSCOPE_SYCL_ARITHMETIC(+);
DAGSCOPE_SYCL_ARITHMETIC(-);
DAGSCOPE_SYCL_ARITHMETIC(*);
DAGSCOPE_SYCL_ARITHMETIC(/);
DAGSCOPE_SYCL_ARITHMETIC(%);
DAGSCOPE_SYCL_ARITHMETIC(<<);
DAGSCOPE_SYCL_ARITHMETIC(>>);
DAGSCOPE_SYCL_ARITHMETIC(&);
DAGSCOPE_SYCL_ARITHMETIC(|);
DAGSCOPE_SYCL_ARITHMETIC(^);
DAGSCOPE_SYCL_OPERATOR(<, true);
DAGSCOPE_SYCL_OPERATOR(>, true);
DAGSCOPE_SYCL_OPERATOR(<=, true);
DAGSCOPE_SYCL_OPERATOR(>=, true);
// An `id<1>` converts to a number, and so `i > 0 && a[i - 1]` stops early as its author meant.
DAGSCOPE_SYCL_OPERATOR(&&, (!std::is_same_v<Result, id<1>>));
DAGSCOPE_SYCL_OPERATOR(||, (!std::is_same_v<Result, id<1>>));

#undef DAGSCOPE_SYCL_ARITHMETIC
#undef DAGSCOPE_SYCL_OPERATOR

template <class T> constexpr combined_t<T, T> operator+(const T &value) { return value; }
template <class T> constexpr combined_t<T, T> operator-(const T &value) { return 0 - value; }
template <class T> constexpr combined_t<T, T> &operator++(T &value) { return value += 1; }
template <class T> constexpr combined_t<T, T> &operator--(T &value) { return value -= 1; }
template <class T> constexpr combined_t<T, T> operator++(T &value, int) { return ++value - 1; }
template <class T> constexpr combined_t<T, T> operator--(T &value, int) { return --value + 1; }

} // namespace indexing

// A conversion to `size_t` in one dimension, and to this in the others.
struct no_number {};
template <int Dimensions> using number_if_flat = std::conditional_t<Dimensions == 1, size_t, no_number>;

} // namespace detail

template <int Dimensions> class range : public detail::indexing::coordinates<Dimensions> {
public:
  constexpr range() = default;
  template <class... Sizes>
    requires detail::coordinates_for<Dimensions, Sizes...>
  constexpr range(const Sizes &...sizes) : detail::indexing::coordinates<Dimensions>(detail::saturated(sizes)...) {}

  constexpr size_t size() const {
    size_t product = 1;
    for (int d = 0; d < Dimensions; ++d) product *= (*this)[d];
    return product;
  }
};

range(size_t) -> range<1>;
range(size_t, size_t) -> range<2>;
range(size_t, size_t, size_t) -> range<3>;

template <int Dimensions> class id : public detail::indexing::coordinates<Dimensions> {
  using base = detail::indexing::coordinates<Dimensions>;

public:
  constexpr id() = default;
  template <class... Indices>
    requires detail::coordinates_for<Dimensions, Indices...>
  constexpr id(const Indices &...indices) : base(static_cast<size_t>(indices)...) {}
  constexpr id(const range<Dimensions> &sizes) : base(static_cast<const base &>(sizes)) {}
  template <bool WithOffset> constexpr id(const item<Dimensions, WithOffset> &from) : id(from.get_id()) {}

  constexpr operator detail::number_if_flat<Dimensions>() const { return (*this)[0]; }
};

id(size_t) -> id<1>;
id(size_t, size_t) -> id<2>;
id(size_t, size_t, size_t) -> id<3>;

namespace detail {

template <int Dimensions> constexpr size_t linear(const id<Dimensions> &index, const range<Dimensions> &sizes) {
  if constexpr (Dimensions == 1)
    return index[0];
  else if constexpr (Dimensions == 2)
    return index[0] * sizes[1] + index[1];
  else
    return (index[0] * sizes[1] + index[1]) * sizes[2] + index[2];
}

template <int Dimensions> constexpr id<Dimensions> from_linear(size_t place, const range<Dimensions> &sizes) {
  id<Dimensions> index;
  for (int d = Dimensions - 1; d > 0; --d) {
    index[d] = place % sizes[d];
    place /= sizes[d];
  }
  index[0] = place;
  return index;
}

// Like `size()`, but too many stay too many.
template <int Dimensions> constexpr size_t saturated_size(const range<Dimensions> &sizes) {
  size_t product = 1;
  for (int d = 0; d < Dimensions; ++d) product = saturated(uint64_t{product} * sizes[d]);
  return product;
}

} // namespace detail

template <int Dimensions, bool WithOffset> class item {
public:
  static constexpr int dimensions = Dimensions;

  id<Dimensions> get_id() const { return id_; }
  size_t get_id(int dimension) const { return id_[dimension]; }
  size_t operator[](int dimension) const { return id_[dimension]; }
  range<Dimensions> get_range() const { return range_; }
  size_t get_range(int dimension) const { return range_[dimension]; }
  id<Dimensions> get_offset() const { return offset_; }
  size_t get_linear_id() const { return detail::linear(id_ - offset_, range_); }

  operator detail::number_if_flat<Dimensions>() const { return id_[0]; }
  template <bool Other>
    requires(Other != WithOffset)
  operator item<Dimensions, Other>() const {
    return detail::inside::make<item<Dimensions, Other>>(id_, range_, offset_);
  }
  friend bool operator==(const item &, const item &) = default;

private:
  friend detail::inside;
  item(const id<Dimensions> &index, const range<Dimensions> &sizes, const id<Dimensions> &offset = {})
      : id_(index), range_(sizes), offset_(offset) {}

  id<Dimensions> id_;
  range<Dimensions> range_;
  id<Dimensions> offset_;
};

template <int Dimensions = 1> class nd_range {
public:
  static constexpr int dimensions = Dimensions;

  nd_range(range<Dimensions> global, range<Dimensions> local, id<Dimensions> offset = {})
      : global_(global), local_(local), offset_(offset) {}

  range<Dimensions> get_global_range() const { return global_; }
  range<Dimensions> get_local_range() const { return local_; }
  range<Dimensions> get_group_range() const { return global_ / local_; }
  id<Dimensions> get_offset() const { return offset_; }
  friend bool operator==(const nd_range &, const nd_range &) = default;

private:
  range<Dimensions> global_;
  range<Dimensions> local_;
  id<Dimensions> offset_;
};

nd_range(range<1>, range<1>) -> nd_range<1>;

} // namespace sycl
