// The members of `vec` from `xx()` to `wwww()`, and from `rr()` to `aaaa()`.
// Each level adds a letter to the name and an index to the list. A macro cannot call itself, so there are three.

// clang-format off
#define DAGSCOPE_SYCL_SWIZZLE(name, ...)                                                                               \
  auto name() { return swizzle<__VA_ARGS__>(); }                                                                       \
  auto name() const { return swizzle<__VA_ARGS__>(); }

#define DAGSCOPE_SYCL_THREE(p, q, s, t, name, ...)                                                                     \
  DAGSCOPE_SYCL_SWIZZLE(name, __VA_ARGS__)                                                                             \
  DAGSCOPE_SYCL_SWIZZLE(name##p, __VA_ARGS__, 0) DAGSCOPE_SYCL_SWIZZLE(name##q, __VA_ARGS__, 1)                        \
  DAGSCOPE_SYCL_SWIZZLE(name##s, __VA_ARGS__, 2) DAGSCOPE_SYCL_SWIZZLE(name##t, __VA_ARGS__, 3)

#define DAGSCOPE_SYCL_TWO(p, q, s, t, name, ...)                                                                       \
  DAGSCOPE_SYCL_SWIZZLE(name, __VA_ARGS__)                                                                             \
  DAGSCOPE_SYCL_THREE(p, q, s, t, name##p, __VA_ARGS__, 0) DAGSCOPE_SYCL_THREE(p, q, s, t, name##q, __VA_ARGS__, 1)    \
  DAGSCOPE_SYCL_THREE(p, q, s, t, name##s, __VA_ARGS__, 2) DAGSCOPE_SYCL_THREE(p, q, s, t, name##t, __VA_ARGS__, 3)

#define DAGSCOPE_SYCL_ONE(p, q, s, t, name, index)                                                                     \
  DAGSCOPE_SYCL_TWO(p, q, s, t, name##p, index, 0) DAGSCOPE_SYCL_TWO(p, q, s, t, name##q, index, 1)                    \
  DAGSCOPE_SYCL_TWO(p, q, s, t, name##s, index, 2) DAGSCOPE_SYCL_TWO(p, q, s, t, name##t, index, 3)

DAGSCOPE_SYCL_ONE(x, y, z, w, x, 0) DAGSCOPE_SYCL_ONE(x, y, z, w, y, 1)
DAGSCOPE_SYCL_ONE(x, y, z, w, z, 2) DAGSCOPE_SYCL_ONE(x, y, z, w, w, 3)
DAGSCOPE_SYCL_ONE(r, g, b, a, r, 0) DAGSCOPE_SYCL_ONE(r, g, b, a, g, 1)
DAGSCOPE_SYCL_ONE(r, g, b, a, b, 2) DAGSCOPE_SYCL_ONE(r, g, b, a, a, 3)
// clang-format on

#undef DAGSCOPE_SYCL_ONE
#undef DAGSCOPE_SYCL_TWO
#undef DAGSCOPE_SYCL_THREE
#undef DAGSCOPE_SYCL_SWIZZLE
