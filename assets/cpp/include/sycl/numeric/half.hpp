// The 16-bit float. Its arithmetic is done in `float`, and rounded back.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <istream>
#include <limits>
#include <type_traits>

namespace sycl {

class half {
public:
  half() = default;
  template <class Number>
    requires std::is_arithmetic_v<Number>
  constexpr half(Number value) : bits_(narrow(static_cast<float>(value))) {}

  constexpr operator float() const {
    const uint32_t sign = (bits_ & 0x8000U) << 16, magnitude = bits_ & 0x7FFFU;
    if (magnitude >= 0x7C00) return std::bit_cast<float>(sign | 0x7F800000U | magnitude << 13);
    // Scaling moves the exponent to a float's bias, and is exact for subnormal numbers too.
    return std::bit_cast<float>(sign | magnitude << 13) * 0x1p112F;
  }

#define DAGSCOPE_SYCL_OPERATOR(op)                                                                                     \
  template <class A, class B>                                                                                          \
    requires((std::is_same_v<A, half> || std::is_integral_v<A>) && (std::is_same_v<B, half> || std::is_integral_v<B>)) \
  friend constexpr half operator op(A a, B b) {                                                                        \
    return static_cast<float>(a) op static_cast<float>(b);                                                             \
  }                                                                                                                    \
  constexpr half &operator op## = (float other) { return *this = static_cast<float>(*this) op other; }

  DAGSCOPE_SYCL_OPERATOR(+);
  DAGSCOPE_SYCL_OPERATOR(-);
  DAGSCOPE_SYCL_OPERATOR(*);
  DAGSCOPE_SYCL_OPERATOR(/);
#undef DAGSCOPE_SYCL_OPERATOR

  constexpr half operator-() const { return -static_cast<float>(*this); }
  constexpr half &operator++() { return *this += 1; }
  constexpr half &operator--() { return *this -= 1; }
  constexpr half operator++(int) {
    const half old = *this;
    ++*this;
    return old;
  }
  constexpr half operator--(int) {
    const half old = *this;
    --*this;
    return old;
  }

  template <class Character> friend auto &operator>>(std::basic_istream<Character> &in, half &value) {
    float wide = 0;
    in >> wide;
    value = wide;
    return in;
  }

private:
  // Rounds to the nearest, and a tie to even.
  static constexpr uint16_t narrow(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t sign = bits >> 16 & 0x8000U, magnitude = bits & 0x7FFFFFFFU;
    if (magnitude > 0x7F800000U) return sign | 0x7E00U;
    if (magnitude >= std::bit_cast<uint32_t>(65520.0F)) return sign | 0x7C00U;
    // Beside 0.5, a float's last bit is worth a half's smallest step, so the addition does the rounding.
    if (magnitude < std::bit_cast<uint32_t>(0x1p-14F))
      return sign | (std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - std::bit_cast<uint32_t>(0.5F));
    return sign | (magnitude - (112U << 23) + 0xFFFU + (magnitude >> 13 & 1U)) >> 13;
  }

  uint16_t bits_;
};

} // namespace sycl

template <> struct std::hash<sycl::half> : std::hash<float> {};

template <> class std::numeric_limits<sycl::half> : public std::numeric_limits<float> {
public:
  static constexpr int digits = 11, digits10 = 3, max_digits10 = 5;
  static constexpr int min_exponent = -13, min_exponent10 = -4, max_exponent = 16, max_exponent10 = 4;

  static constexpr sycl::half min() noexcept { return 0x1p-14F; }
  static constexpr sycl::half max() noexcept { return 65504; }
  static constexpr sycl::half lowest() noexcept { return -65504; }
  static constexpr sycl::half epsilon() noexcept { return 0x1p-10F; }
  static constexpr sycl::half denorm_min() noexcept { return 0x1p-24F; }
  static constexpr sycl::half infinity() noexcept { return numeric_limits<float>::infinity(); }
  static constexpr sycl::half quiet_NaN() noexcept { return numeric_limits<float>::quiet_NaN(); }
};
