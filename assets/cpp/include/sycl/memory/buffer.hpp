// Buffers. The runtime decides where their contents are, and when they move.
#pragma once

#include <iterator>
#include <sycl/kernel/range.hpp>
#include <sycl/memory/buffer_state.hpp>
#include <sycl/memory/element.hpp>

namespace sycl {

class handler;

template <class T> using buffer_allocator = std::allocator<T>;

namespace detail {

template <class T>
inline constexpr access_mode default_mode = std::is_const_v<T> ? access_mode::read : access_mode::read_write;

template <class Container, class T>
concept container_of = requires(Container &container) {
  { std::data(container) } -> std::convertible_to<const T *>;
  std::size(container);
};

template <class T>
concept iterator = requires { typename std::iterator_traits<T>::iterator_category; };

template <int Dimensions>
bool fits(const id<Dimensions> &offset, const range<Dimensions> &part, const range<Dimensions> &whole) {
  for (int d = 0; d < Dimensions; ++d)
    if (part[d] > whole[d] || offset[d] > whole[d] - part[d]) return false;
  return true;
}

// The elements from a part's first to its last, with those between its rows.
template <int Dimensions> size_t span_of(const range<Dimensions> &part, const range<Dimensions> &whole) {
  return part.size() == 0 ? 0 : linear(id<Dimensions>(part - 1), whole) + 1;
}

} // namespace detail

template <class T, int Dimensions = 1, access_mode Mode = detail::default_mode<T>, target Target = target::device,
          access::placeholder Placeholder = access::placeholder::false_t>
class accessor;
template <class T, int Dimensions = 1, access_mode Mode = detail::default_mode<T>> class host_accessor;

template <class T, int Dimensions = 1, class Allocator = buffer_allocator<std::remove_const_t<T>>> class buffer {
  static_assert(detail::copyable_as_bytes<T>,
                "SYCL: a buffer's elements are copied as bytes, so their type must be device copyable");

  using plain = std::remove_const_t<T>;
  using source = detail::buffer_source;
  using sizes = range<Dimensions>;

public:
  using value_type = T;
  using reference = T &;
  using const_reference = const T &;
  using allocator_type = Allocator;

  buffer(const sizes &shape, const property_list &properties = {})
      : buffer(source::nothing, nullptr, shape, properties) {}

  buffer(plain *data, const sizes &shape, const property_list &properties = {})
      : buffer(source::host_data, data, shape, properties) {
    if constexpr (!std::is_const_v<T>) state_.whole->final_pointer = data;
  }

  template <std::same_as<plain> Same>
  buffer(const Same *data, const sizes &shape, const property_list &properties = {})
      : buffer(source::const_data, data, shape, properties) {}

  template <detail::container_of<T> Container>
    requires(Dimensions == 1)
  buffer(Container &container, const property_list &properties = {})
      : buffer(std::data(container), sizes(std::size(container)), properties) {}

  template <class Shared>
    requires std::is_convertible_v<std::remove_extent_t<Shared> *, const T *>
  buffer(const std::shared_ptr<Shared> &data, const sizes &shape, const property_list &properties = {})
      : buffer(std::is_const_v<Shared> ? source::const_data : source::host_data, data.get(), shape, properties) {
    state_.whole->set_final(nullptr, new detail::shared_host_data<Shared>(data));
  }

  template <class Owned, class Deleter>
  buffer(std::unique_ptr<Owned, Deleter> &&data, const sizes &shape, const property_list &properties = {})
      : buffer(std::shared_ptr<Owned>(std::move(data)), shape, properties) {}

  template <detail::iterator Iterator>
    requires(Dimensions == 1)
  buffer(Iterator first, Iterator last, const property_list &properties = {})
      : buffer(source::own_copy, std::vector<stored>(first, last), properties) {}

  // The host's copy is the runtime's own memory, so an allocator has nothing to do.
  buffer(const sizes &shape, Allocator, const property_list &properties = {}) : buffer(shape, properties) {}
  template <detail::container_of<T> Container>
  buffer(Container &container, Allocator, const property_list &properties = {}) : buffer(container, properties) {}
  template <class Data>
  buffer(Data &&data, const sizes &shape, Allocator, const property_list &properties = {})
      : buffer(std::forward<Data>(data), shape, properties) {}
  template <detail::iterator Iterator>
  buffer(Iterator first, Iterator last, Allocator, const property_list &properties = {})
      : buffer(first, last, properties) {}

  buffer(buffer &parent, const id<Dimensions> &base, const sizes &shape)
      : state_{parent.state_.whole, parent.state_.offset + detail::linear(base, parent.range_) * sizeof(T), true},
        range_(shape) {
    if (parent.is_sub_buffer()) detail::fail(errc::invalid, "a sub-buffer cannot be made from another sub-buffer");
    if (!detail::fits(base, shape, parent.range_)) detail::fail(errc::invalid, "this sub-buffer runs past its buffer");
    if (detail::span_of(shape, parent.range_) != shape.size())
      detail::fail(errc::invalid, "a sub-buffer must be one contiguous piece of its buffer");
  }

  sizes get_range() const { return range_; }
  size_t size() const noexcept { return range_.size(); }
  size_t byte_size() const noexcept { return size() * sizeof(T); }
  size_t get_count() const { return size(); }
  size_t get_size() const { return byte_size(); }
  Allocator get_allocator() const { return Allocator(); }
  bool is_sub_buffer() const { return state_.is_part; }

  template <class Property> bool has_property() const noexcept {
    return state_.whole->properties.template has_property<Property>();
  }
  template <class Property> Property get_property() const {
    return state_.whole->properties.template get_property<Property>();
  }

  template <access_mode Mode = detail::default_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler &group) {
    return {*this, group};
  }
  template <access_mode Mode = detail::default_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler &group, sizes part, id<Dimensions> offset = {}) {
    return {*this, group, part, offset};
  }
  template <access_mode Mode> accessor<T, Dimensions, Mode, target::host_buffer> get_access() { return {*this}; }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer> get_access(sizes part, id<Dimensions> offset = {}) {
    return {*this, part, offset};
  }
  template <class... Arguments> auto get_access(Arguments &&...arguments) {
    return accessor(*this, std::forward<Arguments>(arguments)...);
  }
  template <class... Arguments> auto get_host_access(Arguments &&...arguments) {
    return host_accessor(*this, std::forward<Arguments>(arguments)...);
  }

  template <class Destination = std::nullptr_t> void set_final_data(Destination destination = nullptr) {
    detail::buffer_state &state = *state_.whole.get();
    // The contents of a sub-buffer go wherever its buffer's do.
    if (is_sub_buffer()) return;
    if constexpr (std::is_null_pointer_v<Destination>)
      state.set_final(nullptr, nullptr);
    else if constexpr (requires { std::weak_ptr(destination); })
      state.set_final(nullptr, new detail::weak_host_data(std::weak_ptr(destination)));
    else if constexpr (requires {
                         requires std::contiguous_iterator<Destination> &&
                                      std::same_as<std::iter_reference_t<Destination>, plain &>;
                       })
      state.set_final(std::to_address(destination), nullptr);
    else
      state.set_final(nullptr, new detail::iterator_host_data<plain, Destination>(destination, size()));
  }

  void set_write_back(bool wanted = true) {
    if (!is_sub_buffer()) state_.whole->writes_back = wanted;
  }

  template <class Other, int OtherDimensions> auto reinterpret(range<OtherDimensions> shape) const {
    if (uint64_t{detail::saturated_size(shape)} * sizeof(Other) != byte_size())
      detail::fail(errc::invalid, "a reinterpreted buffer must have the same size in bytes");
    using rebound = typename std::allocator_traits<Allocator>::template rebind_alloc<std::remove_const_t<Other>>;
    return detail::inside::make<buffer<Other, OtherDimensions, rebound>>(state_, shape);
  }

  template <class Other, int OtherDimensions = Dimensions> auto reinterpret() const {
    constexpr bool keeps_shape = OtherDimensions == Dimensions && sizeof(Other) == sizeof(T);
    static_assert(keeps_shape || OtherDimensions == 1, "SYCL: this `reinterpret` needs the new range as its argument");
    if constexpr (keeps_shape)
      return reinterpret<Other>(range_);
    else
      return reinterpret<Other>(range<1>(byte_size() / sizeof(Other)));
  }

  bool operator==(const buffer &) const = default;

private:
  friend detail::inside;

  // A `vector<bool>` has no array of its elements.
  using stored = std::conditional_t<std::is_same_v<plain, bool>, char, plain>;

  buffer(source from, const void *data, const sizes &shape, const property_list &properties)
      : state_(detail::make_buffer(detail::element_of<T>(), detail::saturated_size(shape), sizeof(T), from, data,
                                   properties, this)),
        range_(shape) {}
  buffer(source from, const std::vector<stored> &values, const property_list &properties)
      : buffer(from, values.data(), sizes(values.size()), properties) {}
  buffer(const detail::buffer_window &window, const sizes &shape) : state_(window), range_(shape) {}

  detail::buffer_window state_;
  sizes range_;
};

template <class T, int Dimensions>
buffer(const T *, const range<Dimensions> &, const property_list & = {}) -> buffer<T, Dimensions>;
template <class T, int Dimensions>
buffer(T *, const range<Dimensions> &, const property_list & = {}) -> buffer<T, Dimensions>;
template <class T> buffer(T *, size_t, const property_list & = {}) -> buffer<std::remove_const_t<T>>;
template <class T, int Dimensions>
buffer(const std::shared_ptr<T> &, const range<Dimensions> &, const property_list & = {})
    -> buffer<std::remove_extent_t<T>, Dimensions>;
template <class T, int Dimensions, class Allocator, class = typename Allocator::value_type>
buffer(const T *, const range<Dimensions> &, Allocator, const property_list & = {}) -> buffer<T, Dimensions, Allocator>;
template <detail::iterator Iterator>
buffer(Iterator, Iterator, const property_list & = {}) -> buffer<std::iter_value_t<Iterator>>;
template <detail::iterator Iterator, class Allocator, class = typename Allocator::value_type>
buffer(Iterator, Iterator, Allocator, const property_list & = {}) -> buffer<std::iter_value_t<Iterator>, 1, Allocator>;
template <class Container, class Pointer = decltype(std::data(std::declval<Container &>()))>
buffer(Container &, const property_list & = {}) -> buffer<std::iter_value_t<Pointer>>;
template <class Container, class Allocator, class = typename Allocator::value_type>
buffer(Container &, Allocator, const property_list & = {}) -> buffer<typename Container::value_type, 1, Allocator>;

} // namespace sycl
