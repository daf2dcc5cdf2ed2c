// SYCL 1.2.1's header and namespace, with the names that SYCL 2020 dropped.
#pragma once

#include <sycl/sycl.hpp>

namespace sycl {

template <class T> using vector_class = std::vector<T>;
template <class T> using function_class = std::function<T>;
template <class T> using shared_ptr_class = std::shared_ptr<T>;
using string_class = std::string;
using mutex_class = std::mutex;
using exception_ptr_class = std::exception_ptr;

using cl_bool = bool;
using cl_half = half;

#define DAGSCOPE_SYCL_NAMES(name, T)                                                                                   \
  using cl_##name = T;                                                                                                 \
  using cl_##name##2 = vec<T, 2>;                                                                                      \
  using cl_##name##3 = vec<T, 3>;                                                                                      \
  using cl_##name##4 = vec<T, 4>;                                                                                      \
  using cl_##name##8 = vec<T, 8>;                                                                                      \
  using cl_##name##16 = vec<T, 16>;
DAGSCOPE_SYCL_NAMES(char, int8_t);
DAGSCOPE_SYCL_NAMES(uchar, uint8_t);
DAGSCOPE_SYCL_NAMES(short, int16_t);
DAGSCOPE_SYCL_NAMES(ushort, uint16_t);
DAGSCOPE_SYCL_NAMES(int, int32_t);
DAGSCOPE_SYCL_NAMES(uint, uint32_t);
DAGSCOPE_SYCL_NAMES(long, int64_t);
DAGSCOPE_SYCL_NAMES(ulong, uint64_t);
DAGSCOPE_SYCL_NAMES(float, float);
DAGSCOPE_SYCL_NAMES(double, double);
#undef DAGSCOPE_SYCL_NAMES

} // namespace sycl

namespace cl {

namespace sycl = ::sycl;

} // namespace cl
