// The vector types, such as `float4`, and `dim3`.
#pragma once

#include "qualifiers.h"

#define DAGSCOPE_VECTORS(name, T)                                                                                      \
  struct name##1 { T x; };                                                                                             \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                                                   \
  struct name##3 { T x, y, z; };                                                                                       \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                                        \
  DAGSCOPE_BOTH constexpr name##1 make_##name##1(T x) { return {x}; }                                                  \
  DAGSCOPE_BOTH constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                                          \
  DAGSCOPE_BOTH constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                                  \
  DAGSCOPE_BOTH constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }                          \
  DAGSCOPE_ARITHMETIC(name)

// HIP's vectors have arithmetic. CUDA's have none, and its programs often define their own.
#ifdef __HIP_PLATFORM_AMD__
namespace dagscope {
template <typename V> constexpr bool is_vector = false;

template <typename V, typename Change> DAGSCOPE_BOTH constexpr V &change_each(V &a, const V &b, Change change) {
  change(a.x, b.x);
  if constexpr (requires { a.y; }) change(a.y, b.y);
  if constexpr (requires { a.z; }) change(a.z, b.z);
  if constexpr (requires { a.w; }) change(a.w, b.w);
  return a;
}

template <typename V> DAGSCOPE_BOTH constexpr V splat(decltype(V::x) value) {
  V all{};
  return change_each(all, all, [=](auto &part, auto) { part = value; });
}
} // namespace dagscope

#define DAGSCOPE_ARITHMETIC(name)                                                                                      \
  template <> inline constexpr bool dagscope::is_vector<name##1> = true;                                               \
  template <> inline constexpr bool dagscope::is_vector<name##2> = true;                                               \
  template <> inline constexpr bool dagscope::is_vector<name##3> = true;                                               \
  template <> inline constexpr bool dagscope::is_vector<name##4> = true;

#define DAGSCOPE_ON_VECTORS                                                                                            \
  template <typename V>                                                                                                \
    requires dagscope::is_vector<V>                                                                                    \
  DAGSCOPE_BOTH constexpr
#define DAGSCOPE_OPERATOR(op, assign)                                                                                  \
  DAGSCOPE_ON_VECTORS V &operator assign(V &a, const V &b) {                                                           \
    return dagscope::change_each(a, b, [](auto &x, auto y) { x assign y; });                                           \
  }                                                                                                                    \
  DAGSCOPE_ON_VECTORS V &operator assign(V &a, decltype(V::x) b) { return a assign dagscope::splat<V>(b); }            \
  DAGSCOPE_ON_VECTORS V operator op(V a, const V &b) { return a assign b; }                                            \
  DAGSCOPE_ON_VECTORS V operator op(V a, decltype(V::x) b) { return a assign b; }                                      \
  DAGSCOPE_ON_VECTORS V operator op(decltype(V::x) a, const V &b) { return dagscope::splat<V>(a) op b; }

DAGSCOPE_OPERATOR(+, +=)
DAGSCOPE_OPERATOR(-, -=)
DAGSCOPE_OPERATOR(*, *=)
DAGSCOPE_OPERATOR(/, /=)
DAGSCOPE_ON_VECTORS V operator-(const V &a) { return V{} - a; }
DAGSCOPE_ON_VECTORS bool operator==(V a, const V &b) {
  bool equal = true;
  dagscope::change_each(a, b, [&](auto x, auto y) { equal = equal && x == y; });
  return equal;
}
#undef DAGSCOPE_OPERATOR
#undef DAGSCOPE_ON_VECTORS
#else
#define DAGSCOPE_ARITHMETIC(name)
#endif

DAGSCOPE_VECTORS(char, signed char)
DAGSCOPE_VECTORS(uchar, unsigned char)
DAGSCOPE_VECTORS(short, short)
DAGSCOPE_VECTORS(ushort, unsigned short)
DAGSCOPE_VECTORS(int, int)
DAGSCOPE_VECTORS(uint, unsigned)
DAGSCOPE_VECTORS(long, long)
DAGSCOPE_VECTORS(ulong, unsigned long)
DAGSCOPE_VECTORS(longlong, long long)
DAGSCOPE_VECTORS(ulonglong, unsigned long long)
DAGSCOPE_VECTORS(float, float)
DAGSCOPE_VECTORS(double, double)
#undef DAGSCOPE_VECTORS
#undef DAGSCOPE_ARITHMETIC

typedef unsigned int uint;
typedef unsigned short ushort;
typedef unsigned long ulong;

struct dim3 {
  unsigned x, y, z;
  DAGSCOPE_BOTH constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  DAGSCOPE_BOTH constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
  DAGSCOPE_BOTH constexpr operator uint3() const { return {x, y, z}; }
};
