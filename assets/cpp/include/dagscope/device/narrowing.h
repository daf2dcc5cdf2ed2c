// Rounding a number to a float of 16 bits.
#pragma once

#include "qualifiers.h"

namespace dagscope {
// The bits of the nearest float that has a sign, an exponent and `Digits` binary digits after the point.
template <int Digits> DAGSCOPE_BOTH unsigned short narrow(double value) {
  constexpr int largest_power = (1 << (14 - Digits)) - 1, least_power = 1 - largest_power;
  constexpr unsigned infinity = 0x7fff >> Digits << Digits;
  if (__builtin_isnan(value)) return 0x7fff;
  unsigned sign = __builtin_signbit(value) ? 0x8000 : 0;
  double size = __builtin_fabs(value);
  int power = static_cast<int>(__builtin_bit_cast(unsigned long long, size) >> 52) - 1023;
  if (power > largest_power) return sign | infinity;
  if (power < least_power) power = least_power;
  double steps = __builtin_rint(size * __builtin_bit_cast(double, (1023ull + Digits - power) << 52));
  // A carry out of the digits raises the exponent, as far as infinity.
  return sign | (((power - least_power) << Digits) + static_cast<unsigned>(steps));
}
} // namespace dagscope
