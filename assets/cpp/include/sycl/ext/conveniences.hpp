// The extensions of DPC++ that books and courses use most. Those of the queue and the handler are members there.
#pragma once

#include <sycl/kernel/atomic.hpp>
#include <sycl/kernel/reduction.hpp>

namespace sycl {
namespace ext::oneapi {

// These began as extensions, and became part of SYCL 2020.
using sycl::atomic_fence, sycl::atomic_ref, sycl::memory_order, sycl::memory_scope, sycl::reduction, sycl::sub_group;
using sycl::bit_and, sycl::bit_or, sycl::bit_xor, sycl::maximum, sycl::minimum, sycl::multiplies, sycl::plus;

namespace this_work_item {
template <int Dimensions> nd_item<Dimensions> get_nd_item() { return detail::inside::make<nd_item<Dimensions>>(); }
template <int Dimensions> group<Dimensions> get_work_group() { return get_nd_item<Dimensions>().get_group(); }
inline sub_group get_sub_group() { return detail::inside::make<sub_group>(); }
} // namespace this_work_item

namespace experimental {
template <class... Arguments> int printf(const char *format, Arguments... arguments) {
  return detail::print(format, arguments...);
}
template <int Dimensions> nd_item<Dimensions> this_nd_item() { return this_work_item::get_nd_item<Dimensions>(); }
template <int Dimensions> group<Dimensions> this_group() { return this_work_item::get_work_group<Dimensions>(); }
inline sub_group this_sub_group() { return this_work_item::get_sub_group(); }
} // namespace experimental

} // namespace ext::oneapi

namespace ext::intel {
template <class T> using device_ptr = global_ptr<T>;
template <class T> using host_ptr = global_ptr<T>;
} // namespace ext::intel

} // namespace sycl
