// A command's way into a buffer. Its declared mode is what makes the command's edges.
#pragma once

#include <sycl/kernel/atomic.hpp>
#include <sycl/memory/buffer_box.hpp>
#include <sycl/memory/multi_ptr.hpp>
#include <sycl/memory/view.hpp>

namespace sycl {
namespace detail {

inline void require(handler &group, const requirement &wanted);

} // namespace detail

// It is trivially copyable, so that a kernel's captures can go to the device as bytes.
template <class T, int Dimensions, access_mode Mode, target Target, access::placeholder Placeholder>
class accessor
    : public detail::view<accessor<T, Dimensions, Mode, Target, Placeholder>, detail::accessed_t<T, Mode>, Dimensions> {
  static constexpr int rank = detail::at_least_one(Dimensions);
  using base = detail::view<accessor, detail::accessed_t<T, Mode>, Dimensions>;

public:
  template <access::decorated Decorated> using accessor_ptr = global_ptr<detail::accessed_t<T, Mode>, Decorated>;

  accessor() = default;

  template <class Element, class Allocator>
  accessor(buffer<Element, rank, Allocator> &from, range<rank> part, id<rank> offset,
           const property_list &properties = {})
      : state_(detail::box_of<T, Dimensions, Mode>(from, part, offset, properties)) {}

  template <class Element, class Allocator>
  accessor(buffer<Element, rank, Allocator> &from, handler &group, range<rank> part, id<rank> offset,
           const property_list &properties = {})
      : accessor(from, part, offset, properties) {
    state_.is_placeholder = false;
    detail::require(group, state_.required(Mode, sizeof(T)));
  }

  DAGSCOPE_SYCL_CONSTRUCTORS(accessor, , );
  DAGSCOPE_SYCL_CONSTRUCTORS(accessor, DAGSCOPE_SYCL_THEN(handler &group), DAGSCOPE_SYCL_THEN(group));

  template <class Element, int Other, class Allocator, class... Rest>
    requires(Other != rank)
  accessor(buffer<Element, Other, Allocator> &, Rest &&...) {
    static_assert(Other == rank, "SYCL: an accessor must have as many dimensions as its buffer");
  }

  template <class Other, access_mode OtherMode, access::placeholder OtherPlaceholder>
    requires(std::is_same_v<const T, const Other> &&
             (OtherMode == Mode || (Mode == access_mode::read && OtherMode == access_mode::read_write)))
  accessor(const accessor<Other, Dimensions, OtherMode, Target, OtherPlaceholder> &other)
      : state_(detail::inside::state(other)) {}

  using base::operator=;

  bool is_placeholder() const { return state_.is_placeholder; }
  id<rank> get_offset() const { return state_.offset; }

  template <access::decorated Decorated> accessor_ptr<Decorated> get_multi_ptr() const noexcept {
    return this->first() - detail::linear(state_.offset, state_.whole);
  }
  auto get_pointer() const noexcept {
    if constexpr (Target == target::host_task)
      return get_multi_ptr<access::decorated::no>().get();
    else
      return get_multi_ptr<access::decorated::legacy>();
  }

  template <class Property> bool has_property() const noexcept { return state_.template has_property<Property>(); }
  template <class Property> Property get_property() const { return state_.template get_property<Property>(); }

private:
  friend detail::inside;
  detail::buffer_box<rank> state_;
};

template <class T, int Dimensions, class Allocator, class... Rest>
accessor(buffer<T, Dimensions, Allocator> &, Rest &&...)
    -> accessor<T, Dimensions, detail::tagged_mode<T, Rest...>(), detail::tagged_target<Rest...>()>;

// SYCL 1.2.1's atomic accessor, whose elements are `atomic`.
template <class T, int Dimensions, access::placeholder Placeholder>
class accessor<T, Dimensions, access_mode::atomic, target::device, Placeholder>
    : public accessor<T, Dimensions, access_mode::read_write> {
  using plain = accessor<T, Dimensions, access_mode::read_write>;

public:
  using plain::plain;

  atomic<T> operator[](id<detail::at_least_one(Dimensions)> index) const {
    return global_ptr<T>(&plain::operator[](index));
  }
};

} // namespace sycl
