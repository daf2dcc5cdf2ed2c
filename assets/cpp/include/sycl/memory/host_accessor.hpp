// The host's way into a buffer. Making one waits for the buffer's writers, and while it lives it holds back others.
#pragma once

#include <sycl/memory/buffer_box.hpp>
#include <sycl/memory/view.hpp>

namespace sycl {
namespace detail {

struct host_access {
  shared<buffer_state> buffer;
  int references = 0;

  [[gnu::noinline]] static shared<host_access> begin(const requirement &wanted) {
    auto *const access = new host_access{shared<buffer_state>(static_cast<buffer_state *>(wanted.buffer))};
    failure error;
    dagscope_sycl_host_access_begin(access, &wanted, &error);
    if (error.code != 0) delete access;
    check(error);
    return shared<host_access>(access);
  }

  void retire() noexcept {
    dagscope_sycl_host_access_end(this);
    delete this;
  }
};

} // namespace detail

template <class T, int Dimensions, access_mode Mode>
class host_accessor : public detail::view<host_accessor<T, Dimensions, Mode>, detail::accessed_t<T, Mode>, Dimensions> {
  static constexpr int rank = detail::at_least_one(Dimensions);
  using base = detail::view<host_accessor, detail::accessed_t<T, Mode>, Dimensions>;

public:
  host_accessor() = default;

  template <class Element, class Allocator>
  host_accessor(buffer<Element, rank, Allocator> &from, range<rank> part, id<rank> offset,
                const property_list &properties = {})
      : state_(detail::box_of<T, Dimensions, Mode>(from, part, offset, properties)),
        access_(detail::host_access::begin(state_.required(Mode, sizeof(T)))) {}

  DAGSCOPE_SYCL_CONSTRUCTORS(host_accessor, , );

  template <class Element, class Allocator, class... Rest>
  host_accessor(buffer<Element, rank, Allocator> &, handler &, Rest &&...) {
    static_assert(
        sizeof(Element) == 0,
        "SYCL: a host_accessor takes no handler, so in a host task use an accessor with read_write_host_task");
  }

  template <class Other, access_mode OtherMode>
    requires(Mode == access_mode::read && OtherMode != access_mode::write && std::is_same_v<const T, const Other>)
  host_accessor(const host_accessor<Other, Dimensions, OtherMode> &other)
      : state_(other.state_), access_(other.access_) {}

  using base::operator=;

  id<rank> get_offset() const { return state_.offset; }
  detail::accessed_t<T, Mode> *get_pointer() const noexcept {
    return this->first() - detail::linear(state_.offset, state_.whole);
  }
  template <class Property> bool has_property() const noexcept { return state_.template has_property<Property>(); }
  template <class Property> Property get_property() const { return state_.template get_property<Property>(); }

private:
  friend detail::inside;
  template <class, int, access_mode> friend class host_accessor;

  detail::buffer_box<rank> state_;
  detail::shared<detail::host_access> access_;
};

template <class T, int Dimensions, class Allocator, class... Rest>
host_accessor(buffer<T, Dimensions, Allocator> &, Rest &&...)
    -> host_accessor<T, Dimensions, detail::tagged_mode<T, Rest...>()>;

// SYCL 1.2.1's spelling.
template <class T, int Dimensions, access_mode Mode, access::placeholder Placeholder>
class accessor<T, Dimensions, Mode, target::host_buffer, Placeholder> : public host_accessor<T, Dimensions, Mode> {
public:
  using host_accessor<T, Dimensions, Mode>::host_accessor;
};

} // namespace sycl
