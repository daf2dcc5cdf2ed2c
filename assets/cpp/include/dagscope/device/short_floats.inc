// What `half` and `bfloat16` share. The includer defines DAGSCOPE_SHORT as the type's name, DAGSCOPE_WORD(before,
// after) as a function's name with the type's word between those parts, and DAGSCOPE_WIDEN and DAGSCOPE_NARROW as its
// conversions. Arithmetic is done in a wider type, which holds the exact result closely enough to round it just once.

// A program may have macros of these names.
#pragma push_macro("ONE")
#pragma push_macro("PAIR")
#pragma push_macro("RAW")
#pragma push_macro("NAME")
#undef ONE
#undef PAIR
#undef RAW
#undef NAME
#define ONE DAGSCOPE_SHORT()
#define PAIR DAGSCOPE_SHORT(2)
#define RAW DAGSCOPE_SHORT(_raw)
#define NAME DAGSCOPE_WORD

struct RAW {
  unsigned short x;
};

struct alignas(2) ONE {
  unsigned short bits;
  ONE() = default;
  DAGSCOPE_BOTH constexpr ONE(RAW raw) : bits(raw.x) {}
  template <typename T>
    requires(__is_arithmetic(T))
  DAGSCOPE_BOTH ONE(T value) : bits(DAGSCOPE_NARROW(static_cast<double>(value))) {}
  DAGSCOPE_BOTH operator float() const { return DAGSCOPE_WIDEN(bits); }
  DAGSCOPE_BOTH constexpr operator RAW() const { return {bits}; }
};

struct alignas(4) PAIR {
  ONE x, y;
  PAIR() = default;
  DAGSCOPE_BOTH constexpr PAIR(ONE x, ONE y) : x(x), y(y) {}
};

DAGSCOPE_BOTH float NAME(__, 2float)(ONE x) { return x; }
DAGSCOPE_BOTH ONE NAME(__float2, )(float x) { return x; }
DAGSCOPE_BOTH ONE NAME(__double2, )(double x) { return x; }
DAGSCOPE_BOTH unsigned short NAME(__, _as_ushort)(ONE x) { return x.bits; }
DAGSCOPE_BOTH short NAME(__, _as_short)(ONE x) { return static_cast<short>(x.bits); }
DAGSCOPE_BOTH ONE NAME(__ushort_as_, )(unsigned short bits) { return RAW{bits}; }
DAGSCOPE_BOTH ONE NAME(__short_as_, )(short bits) { return RAW{static_cast<unsigned short>(bits)}; }

namespace dagscope {
// Rounds to nearest, and then takes the neighbour if that went the wrong way.
__host__ __device__ inline ONE NAME(round_, _toward)(double exact, bool up) {
  ONE near = exact;
  bool went_wrong = up ? static_cast<float>(near) < exact : static_cast<float>(near) > exact;
  if (went_wrong) near.bits += up == __builtin_signbit(exact) ? -1 : 1;
  return near;
}
} // namespace dagscope

// To nearest, toward zero, up and down.
#define DAGSCOPE_FROM(before, T)                                                                                       \
  DAGSCOPE_BOTH ONE NAME(before, _rn)(T x) { return x; }                                                               \
  DAGSCOPE_BOTH ONE NAME(before, _rz)(T x) { return dagscope::NAME(round_, _toward)(x, !(x > 0)); }                    \
  DAGSCOPE_BOTH ONE NAME(before, _ru)(T x) { return dagscope::NAME(round_, _toward)(x, true); }                        \
  DAGSCOPE_BOTH ONE NAME(before, _rd)(T x) { return dagscope::NAME(round_, _toward)(x, false); }
#define DAGSCOPE_TO(after, T)                                                                                          \
  DAGSCOPE_BOTH T NAME(__, after##_rn)(ONE x) { return static_cast<T>(__builtin_rintf(x)); }                           \
  DAGSCOPE_BOTH T NAME(__, after##_rz)(ONE x) { return static_cast<T>(static_cast<float>(x)); }                        \
  DAGSCOPE_BOTH T NAME(__, after##_ru)(ONE x) { return static_cast<T>(__builtin_ceilf(x)); }                           \
  DAGSCOPE_BOTH T NAME(__, after##_rd)(ONE x) { return static_cast<T>(__builtin_floorf(x)); }
DAGSCOPE_FROM(__float2, float)
DAGSCOPE_FROM(__short2, short)
DAGSCOPE_FROM(__ushort2, unsigned short)
DAGSCOPE_FROM(__int2, int)
DAGSCOPE_FROM(__uint2, unsigned)
DAGSCOPE_TO(2int, int)
DAGSCOPE_TO(2uint, unsigned)
DAGSCOPE_TO(2ll, long long)
DAGSCOPE_TO(2ull, unsigned long long)
#undef DAGSCOPE_FROM
#undef DAGSCOPE_TO

DAGSCOPE_BOTH PAIR NAME(make_, 2)(ONE x, ONE y) { return {x, y}; }
DAGSCOPE_BOTH PAIR NAME(__halves2, 2)(ONE x, ONE y) { return {x, y}; }
DAGSCOPE_BOTH PAIR NAME(__float2, 2_rn)(float x) { return {x, x}; }
DAGSCOPE_BOTH PAIR NAME(__floats2, 2_rn)(float x, float y) { return {x, y}; }
DAGSCOPE_BOTH PAIR NAME(__float22, 2_rn)(float2 pair) { return {pair.x, pair.y}; }
DAGSCOPE_BOTH float2 NAME(__, 22float2)(PAIR pair) { return {pair.x, pair.y}; }
DAGSCOPE_BOTH ONE NAME(__low2, )(PAIR pair) { return pair.x; }
DAGSCOPE_BOTH ONE NAME(__high2, )(PAIR pair) { return pair.y; }
DAGSCOPE_BOTH float __low2float(PAIR pair) { return pair.x; }
DAGSCOPE_BOTH float __high2float(PAIR pair) { return pair.y; }
DAGSCOPE_BOTH PAIR NAME(__low2, 2)(PAIR pair) { return {pair.x, pair.x}; }
DAGSCOPE_BOTH PAIR NAME(__high2, 2)(PAIR pair) { return {pair.y, pair.y}; }
DAGSCOPE_BOTH PAIR NAME(__lows2, 2)(PAIR a, PAIR b) { return {a.x, b.x}; }
DAGSCOPE_BOTH PAIR NAME(__highs2, 2)(PAIR a, PAIR b) { return {a.y, b.y}; }
DAGSCOPE_BOTH PAIR __lowhigh2highlow(PAIR pair) { return {pair.y, pair.x}; }

#define DAGSCOPE_OF_TWO(name, pair_name, result)                                                                       \
  DAGSCOPE_BOTH ONE name(ONE first, ONE second) {                                                                      \
    float a = first, b = second;                                                                                       \
    return result;                                                                                                     \
  }                                                                                                                    \
  DAGSCOPE_BOTH PAIR pair_name(PAIR a, PAIR b) { return {name(a.x, b.x), name(a.y, b.y)}; }
// The operators are templates so that a short float beside a `float` is plain `float` arithmetic, and not ambiguous.
#define DAGSCOPE_OPERATOR(name, pair_name, op, assign)                                                                 \
  DAGSCOPE_OF_TWO(name, pair_name, a op b)                                                                             \
  template <typename T>                                                                                                \
    requires(__is_same(T, ONE))                                                                                        \
  DAGSCOPE_BOTH ONE operator op(T a, T b) {                                                                            \
    return name(a, b);                                                                                                 \
  }                                                                                                                    \
  DAGSCOPE_BOTH PAIR operator op(PAIR a, PAIR b) { return pair_name(a, b); }                                           \
  DAGSCOPE_BOTH ONE &operator assign(ONE &a, ONE b) { return a = name(a, b); }                                         \
  DAGSCOPE_BOTH PAIR &operator assign(PAIR &a, PAIR b) { return a = pair_name(a, b); }
#define DAGSCOPE_FUSED(name, pair_name, result)                                                                        \
  DAGSCOPE_BOTH ONE name(ONE a, ONE b, ONE c) {                                                                        \
    double x = 1.0 * static_cast<float>(a) * static_cast<float>(b) + static_cast<float>(c);                            \
    return result;                                                                                                     \
  }                                                                                                                    \
  DAGSCOPE_BOTH PAIR pair_name(PAIR a, PAIR b, PAIR c) { return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)}; }
// clang-format off
DAGSCOPE_OPERATOR(__hadd, __hadd2, +, +=)
DAGSCOPE_OPERATOR(__hsub, __hsub2, -, -=)
DAGSCOPE_OPERATOR(__hmul, __hmul2, *, *=)
DAGSCOPE_OPERATOR(__hdiv, __h2div, /, /=)
DAGSCOPE_OF_TWO(__hadd_rn, __hadd2_rn, a + b)
DAGSCOPE_OF_TWO(__hsub_rn, __hsub2_rn, a - b)
DAGSCOPE_OF_TWO(__hmul_rn, __hmul2_rn, a * b)
DAGSCOPE_OF_TWO(__hadd_sat, __hadd2_sat, fminf(fmaxf(a + b, 0), 1))
DAGSCOPE_OF_TWO(__hsub_sat, __hsub2_sat, fminf(fmaxf(a - b, 0), 1))
DAGSCOPE_OF_TWO(__hmul_sat, __hmul2_sat, fminf(fmaxf(a * b, 0), 1))
DAGSCOPE_OF_TWO(__hmax, __hmax2, fmaxf(a, b))
DAGSCOPE_OF_TWO(__hmin, __hmin2, fminf(a, b))
DAGSCOPE_FUSED(__hfma, __hfma2, x)
DAGSCOPE_FUSED(__hfma_sat, __hfma2_sat, fmin(fmax(x, 0.0), 1.0))
DAGSCOPE_FUSED(__hfma_relu, __hfma2_relu, x < 0 ? 0 : x)
// clang-format on
#undef DAGSCOPE_OF_TWO
#undef DAGSCOPE_OPERATOR
#undef DAGSCOPE_FUSED

DAGSCOPE_BOTH bool __hisnan(ONE x) { return __builtin_isnan(static_cast<float>(x)); }
DAGSCOPE_BOTH int __hisinf(ONE x) { return __builtin_isinf_sign(static_cast<float>(x)); }

// A comparison with NaN is false, but true in the forms that end in `u`.
#define DAGSCOPE_TEST(name, result)                                                                                    \
  DAGSCOPE_BOTH bool __h##name(ONE first, ONE second) {                                                                \
    float a = first, b = second;                                                                                       \
    return result;                                                                                                     \
  }                                                                                                                    \
  DAGSCOPE_BOTH PAIR __h##name##2(PAIR a, PAIR b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }               \
  DAGSCOPE_BOTH bool __hb##name##2(PAIR a, PAIR b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define DAGSCOPE_COMPARISON(name, op)                                                                                  \
  DAGSCOPE_TEST(name, !__builtin_isunordered(a, b) && a op b)                                                          \
  DAGSCOPE_TEST(name##u, __builtin_isunordered(a, b) || a op b)
DAGSCOPE_COMPARISON(eq, ==)
DAGSCOPE_COMPARISON(ne, !=)
DAGSCOPE_COMPARISON(lt, <)
DAGSCOPE_COMPARISON(le, <=)
DAGSCOPE_COMPARISON(gt, >)
DAGSCOPE_COMPARISON(ge, >=)
#undef DAGSCOPE_TEST
#undef DAGSCOPE_COMPARISON

#define DAGSCOPE_FUNCTION(name, pair_name, result)                                                                     \
  DAGSCOPE_BOTH ONE name(ONE value) {                                                                                  \
    float x = value;                                                                                                   \
    return result;                                                                                                     \
  }                                                                                                                    \
  DAGSCOPE_BOTH PAIR pair_name(PAIR pair) { return {name(pair.x), name(pair.y)}; }
DAGSCOPE_FUNCTION(__hneg, __hneg2, -x)
DAGSCOPE_FUNCTION(__habs, __habs2, fabsf(x))
DAGSCOPE_FUNCTION(hsqrt, h2sqrt, sqrtf(x))
DAGSCOPE_FUNCTION(hrsqrt, h2rsqrt, rsqrtf(x))
DAGSCOPE_FUNCTION(hrcp, h2rcp, 1 / x)
DAGSCOPE_FUNCTION(hexp, h2exp, expf(x))
DAGSCOPE_FUNCTION(hexp2, h2exp2, exp2f(x))
DAGSCOPE_FUNCTION(hexp10, h2exp10, exp10f(x))
DAGSCOPE_FUNCTION(hlog, h2log, logf(x))
DAGSCOPE_FUNCTION(hlog2, h2log2, log2f(x))
DAGSCOPE_FUNCTION(hlog10, h2log10, log10f(x))
DAGSCOPE_FUNCTION(hsin, h2sin, sinf(x))
DAGSCOPE_FUNCTION(hcos, h2cos, cosf(x))
DAGSCOPE_FUNCTION(htanh, h2tanh, tanhf(x))
DAGSCOPE_FUNCTION(hfloor, h2floor, floorf(x))
DAGSCOPE_FUNCTION(hceil, h2ceil, ceilf(x))
DAGSCOPE_FUNCTION(hrint, h2rint, rintf(x))
DAGSCOPE_FUNCTION(htrunc, h2trunc, truncf(x))
#undef DAGSCOPE_FUNCTION

DAGSCOPE_BOTH ONE operator-(ONE x) { return __hneg(x); }
DAGSCOPE_BOTH PAIR operator-(PAIR x) { return __hneg2(x); }
DAGSCOPE_BOTH bool operator==(PAIR a, PAIR b) { return __hbeq2(a, b); }
DAGSCOPE_BOTH ONE &operator++(ONE &x) { return x += 1; }
DAGSCOPE_BOTH ONE &operator--(ONE &x) { return x -= 1; }
DAGSCOPE_BOTH ONE operator++(ONE &x, int) {
  ONE old = x;
  ++x;
  return old;
}
DAGSCOPE_BOTH ONE operator--(ONE &x, int) {
  ONE old = x;
  --x;
  return old;
}

#pragma pop_macro("ONE")
#pragma pop_macro("PAIR")
#pragma pop_macro("RAW")
#pragma pop_macro("NAME")
#undef DAGSCOPE_SHORT
#undef DAGSCOPE_WORD
#undef DAGSCOPE_WIDEN
#undef DAGSCOPE_NARROW
