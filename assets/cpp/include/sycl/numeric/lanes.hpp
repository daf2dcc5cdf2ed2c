// What `vec` and `marray` share: their elements, how they are put together, and their operators.
#pragma once

#include <cstddef>
#include <sycl/numeric/half.hpp>
#include <type_traits>

namespace sycl {

template <class T, int N> class vec;
template <class T, size_t N> class marray;

namespace detail {

template <class T>
concept scalar = std::is_arithmetic_v<T> || std::is_same_v<T, half> || std::is_same_v<T, std::byte>;

// A `vec`, a swizzle of one, or an `marray`.
template <class T>
concept has_lanes = requires { T::lane_count; };

template <class T> inline constexpr size_t lane_count = 1;
template <has_lanes T> inline constexpr size_t lane_count<T> = T::lane_count;

template <class T> struct lane_type : std::type_identity<T> {};
template <has_lanes T> struct lane_type<T> : std::type_identity<typename T::value_type> {};
template <class T> using lane_t = typename lane_type<T>::type;

// A scalar counts as the same value in every lane.
template <class T> constexpr lane_t<T> lane(const T &value, size_t index) {
  if constexpr (has_lanes<T>)
    return value[index];
  else
    return value;
}

template <size_t Bytes>
using signed_of_size =
    std::conditional_t<Bytes == 1, int8_t,
                       std::conditional_t<Bytes == 2, int16_t, std::conditional_t<Bytes == 4, int32_t, int64_t>>>;

// `Truth` is the type of a comparison, whose lanes are all ones where it holds. `Stored` lanes take up room.
template <class Self, class Truth, class T, size_t N, size_t Stored> class lanes {
public:
  using value_type = T;
  using truth_type = Truth;
  static constexpr size_t lane_count = N;

  static constexpr size_t size() noexcept { return N; }
  constexpr T &operator[](size_t index) { return values_[index]; }
  constexpr const T &operator[](size_t index) const { return values_[index]; }

#define DAGSCOPE_SYCL_OPERATOR(op, Result, convert)                                                                    \
  friend constexpr Result operator op(const Self &a, const Self &b) {                                                  \
    Result result;                                                                                                     \
    for (size_t i = 0; i < N; ++i) result[i] = convert(a[i] op b[i]);                                                  \
    return result;                                                                                                     \
  }                                                                                                                    \
  template <scalar S> friend constexpr Result operator op(const Self &a, const S &b) {                                 \
    return a op Self(static_cast<T>(b));                                                                               \
  }                                                                                                                    \
  template <scalar S> friend constexpr Result operator op(const S &a, const Self &b) {                                 \
    return Self(static_cast<T>(a)) op b;                                                                               \
  }
#define DAGSCOPE_SYCL_ARITHMETIC(op)                                                                                   \
  DAGSCOPE_SYCL_OPERATOR(op, Self, static_cast<T>);                                                                    \
  friend constexpr Self &operator op## = (Self & a, const Self &b) { return a = a op b; }                              \
  template <scalar S> friend constexpr Self &operator op## = (Self & a, const S &b) { return a = a op b; }
#define DAGSCOPE_SYCL_COMPARISON(op) DAGSCOPE_SYCL_OPERATOR(op, Truth, -static_cast<int>)

  DAGSCOPE_SYCL_ARITHMETIC(+);
  DAGSCOPE_SYCL_ARITHMETIC(-);
  DAGSCOPE_SYCL_ARITHMETIC(*);
  DAGSCOPE_SYCL_ARITHMETIC(/);
  DAGSCOPE_SYCL_ARITHMETIC(%);
  DAGSCOPE_SYCL_ARITHMETIC(&);
  DAGSCOPE_SYCL_ARITHMETIC(|);
  DAGSCOPE_SYCL_ARITHMETIC(^);
  DAGSCOPE_SYCL_ARITHMETIC(<<);
  DAGSCOPE_SYCL_ARITHMETIC(>>);
  DAGSCOPE_SYCL_COMPARISON(==);
  DAGSCOPE_SYCL_COMPARISON(!=);
  DAGSCOPE_SYCL_COMPARISON(<);
  DAGSCOPE_SYCL_COMPARISON(>);
  DAGSCOPE_SYCL_COMPARISON(<=);
  DAGSCOPE_SYCL_COMPARISON(>=);
  DAGSCOPE_SYCL_COMPARISON(&&);
  DAGSCOPE_SYCL_COMPARISON(||);
#undef DAGSCOPE_SYCL_COMPARISON
#undef DAGSCOPE_SYCL_ARITHMETIC
#undef DAGSCOPE_SYCL_OPERATOR

  friend constexpr Self operator+(const Self &a) { return a; }
  friend constexpr Self operator-(const Self &a) { return a * -1; }
  friend constexpr Self operator~(const Self &a) { return a ^ -1; }
  friend constexpr Truth operator!(const Self &a) { return a == 0; }
  friend constexpr Self &operator++(Self &a) { return a += 1; }
  friend constexpr Self &operator--(Self &a) { return a -= 1; }
  friend constexpr Self operator++(Self &a, int) {
    const Self old = a;
    ++a;
    return old;
  }
  friend constexpr Self operator--(Self &a, int) {
    const Self old = a;
    --a;
    return old;
  }

protected:
  constexpr void repeat(const T &value) {
    for (size_t i = 0; i < N; ++i) values_[i] = value;
  }

  template <class... Parts> constexpr void join(const Parts &...parts) {
    static_assert((detail::lane_count<Parts> + ...) == N,
                  "SYCL: a vec or marray is made from one value, or from exactly as many as it has elements");
    size_t next = 0;
    (append(next, parts), ...);
  }

private:
  template <class Part> constexpr void append(size_t &next, const Part &part) {
    for (size_t i = 0; i < detail::lane_count<Part>; ++i) values_[next++] = static_cast<T>(lane(part, i));
  }

  T values_[Stored] = {};
};

template <class Part, class T>
concept part_of = has_lanes<Part> || std::is_convertible_v<const Part &, T>;

} // namespace detail

template <class T, size_t N> class marray : public detail::lanes<marray<T, N>, marray<bool, N>, T, N, N> {
public:
  using reference = T &;
  using const_reference = const T &;
  using iterator = T *;
  using const_iterator = const T *;
  template <class Other> using with_lanes = marray<Other, N>;

  constexpr marray() = default;
  constexpr explicit(N > 1) marray(const T &value) { this->repeat(value); }
  template <detail::part_of<T>... Parts>
    requires(sizeof...(Parts) > 1)
  constexpr marray(const Parts &...parts) {
    this->join(parts...);
  }
  constexpr marray &operator=(const T &value) { return *this = marray(value); }

  constexpr operator T() const
    requires(N == 1)
  {
    return (*this)[0];
  }
  iterator begin() { return &(*this)[0]; }
  const_iterator begin() const { return &(*this)[0]; }
  iterator end() { return begin() + N; }
  const_iterator end() const { return begin() + N; }
};

template <detail::scalar T, class... Rest> marray(T, Rest...) -> marray<T, sizeof...(Rest) + 1>;

} // namespace sycl
