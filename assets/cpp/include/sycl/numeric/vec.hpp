// `vec`, its swizzles, and the short names of vectors and arrays.
#pragma once

#include <algorithm>
#include <cmath>
#include <sycl/enums.hpp>
#include <sycl/numeric/lanes.hpp>
#include <utility>

namespace sycl {

struct elem {
  static constexpr int x = 0, y = 1, z = 2, w = 3, r = 0, g = 1, b = 2, a = 3;
  static constexpr int s0 = 0, s1 = 1, s2 = 2, s3 = 3, s4 = 4, s5 = 5, s6 = 6, s7 = 7;
  static constexpr int s8 = 8, s9 = 9, sA = 10, sB = 11, sC = 12, sD = 13, sE = 14, sF = 15;
};

namespace detail {

// Some of a vector's elements. It is a vector of their values, which passes assignments on to where they came from.
template <class T, int... Indices> class swizzle : public vec<T, sizeof...(Indices)> {
  using values = vec<T, sizeof...(Indices)>;

public:
  explicit swizzle(T *source) : values(source[Indices]...), source_(source) {}
  swizzle(const swizzle &) = default;

  swizzle &operator=(const values &from) {
    values::operator=(from);
    size_t next = 0;
    ((source_[Indices] = (*this)[next++]), ...);
    return *this;
  }
  swizzle &operator=(const swizzle &from) { return *this = static_cast<const values &>(from); }
  template <scalar S> swizzle &operator=(const S &from) { return *this = values(static_cast<T>(from)); }

#define DAGSCOPE_SYCL_OPERATOR(op)                                                                                     \
  template <class Other> swizzle &operator op## = (const Other &other) { return *this = *this op other; }
  DAGSCOPE_SYCL_OPERATOR(+);
  DAGSCOPE_SYCL_OPERATOR(-);
  DAGSCOPE_SYCL_OPERATOR(*);
  DAGSCOPE_SYCL_OPERATOR(/);
  DAGSCOPE_SYCL_OPERATOR(%);
  DAGSCOPE_SYCL_OPERATOR(&);
  DAGSCOPE_SYCL_OPERATOR(|);
  DAGSCOPE_SYCL_OPERATOR(^);
  DAGSCOPE_SYCL_OPERATOR(<<);
  DAGSCOPE_SYCL_OPERATOR(>>);
#undef DAGSCOPE_SYCL_OPERATOR
  swizzle &operator++() { return *this += 1; }
  swizzle &operator--() { return *this -= 1; }

private:
  T *source_;
};

template <class To, rounding_mode Mode, class From> To rounded(From value) {
  if constexpr (std::is_integral_v<To> && !std::is_integral_v<From>) {
    const double exact = value;
    if (Mode == rounding_mode::rte) return static_cast<To>(std::nearbyint(exact));
    if (Mode == rounding_mode::rtp) return static_cast<To>(std::ceil(exact));
    if (Mode == rounding_mode::rtn) return static_cast<To>(std::floor(exact));
  } else if constexpr (std::is_floating_point_v<To>) {
    const auto nearest = static_cast<To>(value);
    const bool down = Mode == rounding_mode::rtn || (Mode == rounding_mode::rtz && value > 0);
    const bool up = Mode == rounding_mode::rtp || (Mode == rounding_mode::rtz && value < 0);
    if (down && static_cast<double>(nearest) > value) return std::nextafter(nearest, To(-INFINITY));
    if (up && static_cast<double>(nearest) < value) return std::nextafter(nearest, To(INFINITY));
  }
  return static_cast<To>(value);
}

// A vector of 3 takes the room of 4.
constexpr size_t stored(int count) { return count == 3 ? 4 : count; }

} // namespace detail

template <class T, int N>
class alignas(std::min<size_t>(64, sizeof(T) * detail::stored(N))) vec
    : public detail::lanes<vec<T, N>, vec<detail::signed_of_size<sizeof(T)>, N>, T, N, detail::stored(N)> {
  static_assert(N == 1 || N == 2 || N == 3 || N == 4 || N == 8 || N == 16,
                "SYCL: a vec has 1, 2, 3, 4, 8 or 16 elements, so use an marray for any other number");

public:
  using element_type = T;
  template <class Other> using with_lanes = vec<Other, N>;

  constexpr vec() = default;
  constexpr explicit(N > 1) vec(const T &value) { this->repeat(value); }
  template <detail::part_of<T>... Parts>
    requires(sizeof...(Parts) > 1)
  constexpr vec(const Parts &...parts) {
    this->join(parts...);
  }
  template <detail::scalar S> constexpr vec &operator=(const S &value) { return *this = vec(static_cast<T>(value)); }

  constexpr operator T() const
    requires(N == 1)
  {
    return (*this)[0];
  }
  static constexpr size_t byte_size() noexcept { return sizeof(vec); }
  static constexpr size_t get_size() noexcept { return sizeof(vec); }
  static constexpr size_t get_count() noexcept { return N; }

  template <class To, rounding_mode Mode = rounding_mode::automatic> vec<To, N> convert() const {
    vec<To, N> result;
    for (int i = 0; i < N; ++i) result[i] = detail::rounded<To, Mode>((*this)[i]);
    return result;
  }
  template <class To> To as() const {
    static_assert(sizeof(To) == sizeof(vec), "SYCL: `as` needs a vec of the same size in bytes");
    return std::bit_cast<To>(*this);
  }

  template <class Pointer> void load(size_t offset, Pointer from) {
    for (int i = 0; i < N; ++i) (*this)[i] = from[offset * N + i];
  }
  template <class Pointer> void store(size_t offset, Pointer to) const {
    for (int i = 0; i < N; ++i) to[offset * N + i] = (*this)[i];
  }

  template <int... Indices> detail::swizzle<T, Indices...> swizzle() {
    check<Indices...>();
    return detail::swizzle<T, Indices...>(&(*this)[0]);
  }
  template <int... Indices> vec<T, sizeof...(Indices)> swizzle() const {
    check<Indices...>();
    return vec<T, sizeof...(Indices)>((*this)[Indices]...);
  }

#define DAGSCOPE_SYCL_HALF(name, first, step)                                                                          \
  auto name() { return every<first, step>(*this, std::make_integer_sequence<int, (N + 1) / 2>()); }                    \
  auto name() const { return every<first, step>(*this, std::make_integer_sequence<int, (N + 1) / 2>()); }
  DAGSCOPE_SYCL_HALF(lo, 0, 1);
  DAGSCOPE_SYCL_HALF(hi, (N + 1) / 2, 1);
  DAGSCOPE_SYCL_HALF(even, 0, 2);
  DAGSCOPE_SYCL_HALF(odd, 1, 2);
#undef DAGSCOPE_SYCL_HALF

#define DAGSCOPE_SYCL_ELEMENT(name)                                                                                    \
  constexpr T &name() { return check<elem::name>(), (*this)[elem::name]; }                                             \
  constexpr const T &name() const { return check<elem::name>(), (*this)[elem::name]; }
#define DAGSCOPE_SYCL_ELEMENTS(p, q, s, t)                                                                             \
  DAGSCOPE_SYCL_ELEMENT(p);                                                                                            \
  DAGSCOPE_SYCL_ELEMENT(q);                                                                                            \
  DAGSCOPE_SYCL_ELEMENT(s);                                                                                            \
  DAGSCOPE_SYCL_ELEMENT(t)
  DAGSCOPE_SYCL_ELEMENTS(x, y, z, w);
  DAGSCOPE_SYCL_ELEMENTS(r, g, b, a);
  DAGSCOPE_SYCL_ELEMENTS(s0, s1, s2, s3);
  DAGSCOPE_SYCL_ELEMENTS(s4, s5, s6, s7);
  DAGSCOPE_SYCL_ELEMENTS(s8, s9, sA, sB);
  DAGSCOPE_SYCL_ELEMENTS(sC, sD, sE, sF);
#undef DAGSCOPE_SYCL_ELEMENTS
#undef DAGSCOPE_SYCL_ELEMENT

#include <sycl/numeric/simple_swizzles.inc>

private:
  template <int... Indices> static constexpr void check() {
    static_assert(((Indices >= 0 && Indices < static_cast<int>(detail::stored(N))) && ...),
                  "SYCL: this vec is too short to have the element that is asked for");
  }
  template <int First, int Step, class Vector, int... Places>
  static auto every(Vector &vector, std::integer_sequence<int, Places...>) {
    return vector.template swizzle<(First + Step * Places)...>();
  }
};

template <detail::scalar T, class... Rest> vec(T, Rest...) -> vec<T, sizeof...(Rest) + 1>;

using uchar = unsigned char;
using schar = signed char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using longlong = long long;
using ulonglong = unsigned long long;
using byte = uint8_t;

#define DAGSCOPE_SYCL_NAME(name, T, N)                                                                                 \
  using name##N = vec<T, N>;                                                                                           \
  using m##name##N = marray<T, N>;
#define DAGSCOPE_SYCL_NAMES(name, T)                                                                                   \
  DAGSCOPE_SYCL_NAME(name, T, 2);                                                                                      \
  DAGSCOPE_SYCL_NAME(name, T, 3);                                                                                      \
  DAGSCOPE_SYCL_NAME(name, T, 4);                                                                                      \
  DAGSCOPE_SYCL_NAME(name, T, 8);                                                                                      \
  DAGSCOPE_SYCL_NAME(name, T, 16)
DAGSCOPE_SYCL_NAMES(char, int8_t);
DAGSCOPE_SYCL_NAMES(schar, int8_t);
DAGSCOPE_SYCL_NAMES(uchar, uint8_t);
DAGSCOPE_SYCL_NAMES(short, int16_t);
DAGSCOPE_SYCL_NAMES(ushort, uint16_t);
DAGSCOPE_SYCL_NAMES(int, int32_t);
DAGSCOPE_SYCL_NAMES(uint, uint32_t);
DAGSCOPE_SYCL_NAMES(long, int64_t);
DAGSCOPE_SYCL_NAMES(ulong, uint64_t);
DAGSCOPE_SYCL_NAMES(half, half);
DAGSCOPE_SYCL_NAMES(float, float);
DAGSCOPE_SYCL_NAMES(double, double);
#undef DAGSCOPE_SYCL_NAMES
#undef DAGSCOPE_SYCL_NAME

using mbool2 = marray<bool, 2>;
using mbool3 = marray<bool, 3>;
using mbool4 = marray<bool, 4>;
using mbool8 = marray<bool, 8>;
using mbool16 = marray<bool, 16>;

} // namespace sycl
