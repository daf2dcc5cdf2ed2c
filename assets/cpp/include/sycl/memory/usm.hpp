// Unified shared memory. An allocation that fails gives null.
#pragma once

#include <new>
#include <sycl/runtime/queue.hpp>

namespace sycl {
namespace detail {

template <class T> T *allocate(usm::alloc kind, size_t alignment, size_t count, const context &owner) {
  using unit = std::conditional_t<std::is_void_v<T>, unsigned char, T>;
  return static_cast<T *>(dagscope_sycl_allocate(static_cast<uint32_t>(kind), inside::state(owner)->device,
                                                 element_of<unit>(), count, sizeof(unit), alignment));
}

inline void check_is_in(const device &member, const context &owner) {
  if (inside::state(member) != inside::state(owner)->device) fail(errc::invalid, "this device is not in that context");
}

// A size that was worked out in 64 bits stays too large, rather than being cut down to a small one.
struct amount {
  template <std::convertible_to<size_t> Number> amount(const Number &number) : value(saturated(number)) {}
  size_t value;
};

} // namespace detail

// Without a type, each of these counts bytes.
template <class T = void>
T *aligned_alloc(size_t alignment, detail::amount count, const device &on, const context &owner, usm::alloc kind,
                 const property_list & = {}) {
  if (kind != usm::alloc::host) detail::check_is_in(on, owner);
  return detail::allocate<T>(kind, alignment, count.value, owner);
}
template <class T = void>
T *aligned_alloc(size_t alignment, detail::amount count, const queue &on, usm::alloc kind, const property_list & = {}) {
  return detail::allocate<T>(kind, alignment, count.value, detail::inside::state(on)->owner);
}
template <class T = void>
T *malloc(detail::amount count, const device &on, const context &owner, usm::alloc kind, const property_list & = {}) {
  return sycl::aligned_alloc<T>(0, count, on, owner, kind);
}
template <class T = void>
T *malloc(detail::amount count, const queue &on, usm::alloc kind, const property_list & = {}) {
  return sycl::aligned_alloc<T>(0, count, on, kind);
}

#define DAGSCOPE_SYCL_ALLOCATE(kind)                                                                                   \
  template <class T = void> T *malloc_##kind(detail::amount count, const queue &on, const property_list & = {}) {      \
    return sycl::aligned_alloc<T>(0, count, on, usm::alloc::kind);                                                     \
  }                                                                                                                    \
  template <class T = void>                                                                                            \
  T *malloc_##kind(detail::amount count, const device &on, const context &owner, const property_list & = {}) {         \
    return sycl::aligned_alloc<T>(0, count, on, owner, usm::alloc::kind);                                              \
  }                                                                                                                    \
  template <class T = void>                                                                                            \
  T *aligned_alloc_##kind(size_t alignment, detail::amount count, const queue &on, const property_list & = {}) {       \
    return sycl::aligned_alloc<T>(alignment, count, on, usm::alloc::kind);                                             \
  }                                                                                                                    \
  template <class T = void>                                                                                            \
  T *aligned_alloc_##kind(size_t alignment, detail::amount count, const device &on, const context &owner,              \
                          const property_list & = {}) {                                                                \
    return sycl::aligned_alloc<T>(alignment, count, on, owner, usm::alloc::kind);                                      \
  }
DAGSCOPE_SYCL_ALLOCATE(device);
DAGSCOPE_SYCL_ALLOCATE(shared);
DAGSCOPE_SYCL_ALLOCATE(host);
#undef DAGSCOPE_SYCL_ALLOCATE

template <class T = void> T *malloc_host(detail::amount count, const context &owner, const property_list & = {}) {
  return detail::allocate<T>(usm::alloc::host, 0, count.value, owner);
}
template <class T = void>
T *aligned_alloc_host(size_t alignment, detail::amount count, const context &owner, const property_list & = {}) {
  return detail::allocate<T>(usm::alloc::host, alignment, count.value, owner);
}

// Freeing does not wait for the commands that use the memory.
inline void free(void *pointer, const context &) { detail::dagscope_sycl_free(pointer); }
inline void free(void *pointer, const queue &) { detail::dagscope_sycl_free(pointer); }

inline usm::alloc get_pointer_type(const void *pointer, const context &owner) {
  const uint32_t ours = detail::inside::state(owner)->device;
  uint32_t theirs = ours;
  const auto kind = static_cast<usm::alloc>(detail::dagscope_sycl_pointer_kind(pointer, &theirs));
  return theirs == ours ? kind : usm::alloc::unknown;
}

inline device get_pointer_device(const void *pointer, const context &owner) {
  if (get_pointer_type(pointer, owner) == usm::alloc::unknown)
    detail::fail(errc::invalid, "this pointer is not to USM memory of that context");
  return detail::inside::make<device>(detail::inside::state(owner)->device);
}

template <class T, usm::alloc Kind, size_t Alignment = 0> class usm_allocator {
  static_assert(Kind != usm::alloc::device,
                "SYCL: a usm_allocator cannot give device memory, because the host constructs the elements");

public:
  using value_type = T;
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;
  template <class Other> struct rebind {
    using other = usm_allocator<Other, Kind, Alignment>;
  };

  usm_allocator(const context &owner, const device &on, const property_list & = {}) : state_(owner) {
    if (Kind != usm::alloc::host) detail::check_is_in(on, owner);
  }
  usm_allocator(const queue &on, const property_list & = {}) : state_(on.get_context()) {}
  usm_allocator(const usm_allocator &) = default;
  usm_allocator &operator=(const usm_allocator &) = default;
  template <class Other>
  usm_allocator(const usm_allocator<Other, Kind, Alignment> &other) noexcept : state_(detail::inside::state(other)) {}

  T *allocate(size_t count) {
    T *const memory = detail::allocate<T>(Kind, Alignment, count, state_);
    if (!memory && count > 0) detail::fail(errc::memory_allocation, "the usm_allocator found no room");
    return memory;
  }
  void deallocate(T *pointer, size_t) { sycl::free(pointer, state_); }

  template <class Other, usm::alloc OtherKind, size_t OtherAlignment>
  bool operator==(const usm_allocator<Other, OtherKind, OtherAlignment> &other) const {
    return Kind == OtherKind && Alignment == OtherAlignment && state_ == detail::inside::state(other);
  }

private:
  friend detail::inside;
  context state_;
};

} // namespace sycl
