// Intrinsics that treat a word as four bytes or two halves.
#pragma once

#include "qualifiers.h"

namespace dagscope {
template <typename Part> DAGSCOPE_DEVICE int saturate(int x) {
  constexpr int values = 1 << 8 * sizeof(Part), least = __is_signed(Part) ? -values / 2 : 0;
  return x < least ? least : x >= least + values ? least + values - 1 : x;
}
} // namespace dagscope

#define DAGSCOPE_PACKED_AS(name, Part, result)                                                                         \
  DAGSCOPE_DEVICE unsigned name(unsigned first, unsigned second) {                                                     \
    using T = Part;                                                                                                    \
    unsigned word = 0;                                                                                                 \
    for (unsigned at = 0; at < 32; at += 8 * sizeof(T)) {                                                              \
      int a = +static_cast<T>(first >> at), b = +static_cast<T>(second >> at);                                         \
      word |= (static_cast<unsigned>(result) & ((1u << 8 * sizeof(T)) - 1)) << at;                                     \
    }                                                                                                                  \
    return word;                                                                                                       \
  }
#define DAGSCOPE_PACKED(name, sign, result)                                                                            \
  DAGSCOPE_PACKED_AS(name##4, sign char, result)                                                                       \
  DAGSCOPE_PACKED_AS(name##2, sign short, result)
#define DAGSCOPE_EITHER_SIGN(unsigned_name, signed_name, result)                                                       \
  DAGSCOPE_PACKED(unsigned_name, unsigned, result)                                                                     \
  DAGSCOPE_PACKED(signed_name, signed, result)
// `__vcmp...` sets every bit of a part for which the test holds, and `__vset...` its lowest.
#define DAGSCOPE_PACKED_TEST(name, sign, op)                                                                           \
  DAGSCOPE_PACKED(__vcmp##name, sign, a op b ? -1 : 0)                                                                 \
  DAGSCOPE_PACKED(__vset##name, sign, a op b)

// clang-format off
DAGSCOPE_PACKED(__vadd, unsigned, a + b)
DAGSCOPE_PACKED(__vsub, unsigned, a - b)
DAGSCOPE_PACKED(__vavgu, unsigned, (a + b + 1) / 2)
DAGSCOPE_PACKED(__vhaddu, unsigned, (a + b) / 2)
DAGSCOPE_EITHER_SIGN(__vaddus, __vaddss, dagscope::saturate<T>(a + b))
DAGSCOPE_EITHER_SIGN(__vsubus, __vsubss, dagscope::saturate<T>(a - b))
DAGSCOPE_EITHER_SIGN(__vabsdiffu, __vabsdiffs, a > b ? a - b : b - a)
DAGSCOPE_EITHER_SIGN(__vminu, __vmins, a < b ? a : b)
DAGSCOPE_EITHER_SIGN(__vmaxu, __vmaxs, a > b ? a : b)
DAGSCOPE_PACKED_TEST(eq, unsigned, ==) DAGSCOPE_PACKED_TEST(ne, unsigned, !=)
DAGSCOPE_PACKED_TEST(ltu, unsigned, <) DAGSCOPE_PACKED_TEST(lts, signed, <)
DAGSCOPE_PACKED_TEST(leu, unsigned, <=) DAGSCOPE_PACKED_TEST(les, signed, <=)
DAGSCOPE_PACKED_TEST(gtu, unsigned, >) DAGSCOPE_PACKED_TEST(gts, signed, >)
DAGSCOPE_PACKED_TEST(geu, unsigned, >=) DAGSCOPE_PACKED_TEST(ges, signed, >=)
// clang-format on
#undef DAGSCOPE_PACKED_AS
#undef DAGSCOPE_PACKED
#undef DAGSCOPE_EITHER_SIGN
#undef DAGSCOPE_PACKED_TEST
