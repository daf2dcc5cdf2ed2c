// Hashes of the classes whose copies stand for one thing.
#pragma once

#include <functional>
#include <sycl/runtime/queue.hpp>

namespace sycl::detail {

struct state_hash {
  template <class T> size_t operator()(const T &object) const { return of(inside::state(object)); }

  static size_t of(uint32_t device) { return device; }
  static size_t of(const buffer_window &window) { return of(window.whole) + window.offset; }
  template <class State> static size_t of(const shared<State> &state) { return std::hash<State *>()(state.get()); }
};

} // namespace sycl::detail

template <> struct std::hash<sycl::platform> : sycl::detail::state_hash {};
template <> struct std::hash<sycl::device> : sycl::detail::state_hash {};
template <> struct std::hash<sycl::context> : sycl::detail::state_hash {};
template <> struct std::hash<sycl::queue> : sycl::detail::state_hash {};
template <> struct std::hash<sycl::event> : sycl::detail::state_hash {};
template <class T, int Dimensions, class Allocator>
struct std::hash<sycl::buffer<T, Dimensions, Allocator>> : sycl::detail::state_hash {};
