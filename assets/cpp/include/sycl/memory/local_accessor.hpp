// Memory that the work-items of one work-group share.
#pragma once

#include <sycl/detail/device.hpp>
#include <sycl/memory/accessor.hpp>

namespace sycl {
namespace detail {

// Gives the offset of that many elements in each work-group's local memory.
inline size_t reserve_local(handler &group, size_t count, size_t size, size_t alignment);

template <int Dimensions> struct local_box {
  binding bound = {};
  range<Dimensions> part;
  range<Dimensions> whole;

  void *first() const { return local_memory() + bound.data; }
};

} // namespace detail

template <class T, int Dimensions = 1>
class local_accessor : public detail::view<local_accessor<T, Dimensions>, T, Dimensions> {
  static constexpr int rank = detail::at_least_one(Dimensions);
  using base = detail::view<local_accessor, T, Dimensions>;

public:
  template <access::decorated Decorated> using accessor_ptr = local_ptr<T, Decorated>;

  local_accessor() = default;
  local_accessor(range<rank> shape, handler &group, const property_list & = {})
      : state_{{{detail::binding::first_mark, detail::binding::second_mark},
                nullptr,
                detail::reserve_local(group, detail::saturated_size(shape), sizeof(T), alignof(T))},
               shape,
               shape} {}
  local_accessor(handler &group, const property_list &properties = {})
    requires(Dimensions == 0)
      : local_accessor(1, group, properties) {}
  template <std::same_as<std::remove_const_t<T>> Other>
  local_accessor(const local_accessor<Other, Dimensions> &other) : state_(detail::inside::state(other)) {}

  using base::operator=;

  template <access::decorated Decorated> accessor_ptr<Decorated> get_multi_ptr() const noexcept {
    return this->first();
  }
  local_ptr<T> get_pointer() const noexcept { return this->first(); }

private:
  friend detail::inside;
  detail::local_box<rank> state_;
};

// SYCL 1.2.1's spelling.
template <class T, int Dimensions, access_mode Mode, access::placeholder Placeholder>
class accessor<T, Dimensions, Mode, target::local, Placeholder> : public local_accessor<T, Dimensions> {
public:
  using local_accessor<T, Dimensions>::local_accessor;
};

template <class T, int Dimensions, access::placeholder Placeholder>
class accessor<T, Dimensions, access_mode::atomic, target::local, Placeholder> : public local_accessor<T, Dimensions> {
  using plain = local_accessor<T, Dimensions>;

public:
  using plain::plain;

  atomic<T, access::address_space::local_space> operator[](id<detail::at_least_one(Dimensions)> index) const {
    return local_ptr<T>(&plain::operator[](index));
  }
};

} // namespace sycl
