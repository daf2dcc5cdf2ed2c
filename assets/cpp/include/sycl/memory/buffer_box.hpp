// The part of a buffer that an accessor covers, and how an accessor's arguments describe it.
#pragma once

#include <sycl/memory/buffer.hpp>

namespace sycl::detail {

template <int Dimensions> struct buffer_box {
  // Until a kernel runs, its `data` is the address of the first element in the host's copy.
  binding bound = {};
  range<Dimensions> part;
  range<Dimensions> whole;
  id<Dimensions> offset;
  bool is_no_init = false;
  bool is_placeholder = true;

  void *first() const { return reinterpret_cast<void *>(bound.data); }
  buffer_state *owner() const { return static_cast<buffer_state *>(bound.buffer); }
  size_t start() const { return bound.data - reinterpret_cast<uintptr_t>(owner()->host_copy); }

  requirement required(access_mode mode, size_t element_size) const {
    const size_t span = span_of(part, whole);
    const bool discards = is_no_init || mode == access_mode::discard_write || mode == access_mode::discard_read_write;
    declared_mode declared = declared_mode::read_write;
    if (mode == access_mode::read) declared = declared_mode::read;
    // The elements between a box's rows keep their contents.
    else if (discards && span == part.size())
      declared = declared_mode::no_init;
    else if (discards || mode == access_mode::write)
      declared = declared_mode::write;
    return {owner(), start(), span * element_size, declared};
  }

  region as_region(size_t element_size) const {
    region result{owner(), start(), part[Dimensions - 1] * element_size};
    if constexpr (Dimensions > 1) {
      result.rows = part[Dimensions - 2];
      result.row_pitch = whole[Dimensions - 1] * element_size;
    }
    if constexpr (Dimensions > 2) {
      result.planes = part[0];
      result.plane_pitch = whole[1] * result.row_pitch;
    }
    return result;
  }

  template <class Property> bool has_property() const {
    return std::is_same_v<Property, sycl::property::no_init> && is_no_init;
  }
  template <class Property> Property get_property() const {
    return (is_no_init ? property_list(no_init) : property_list()).template get_property<Property>();
  }
};

// What a list of arguments says of the mode and the target, for deduction.
template <class Argument> struct tag_traits {
  static constexpr int mode = -1, where = -1;
};
template <access_mode Mode> struct tag_traits<mode_tag_t<Mode>> {
  static constexpr int mode = static_cast<int>(Mode), where = -1;
};
template <access_mode Mode, target Target> struct tag_traits<mode_target_tag_t<Mode, Target>> {
  static constexpr int mode = static_cast<int>(Mode), where = static_cast<int>(Target);
};

template <class T, class... Arguments> constexpr access_mode tagged_mode() {
  const int mode = std::max({-1, tag_traits<std::remove_cvref_t<Arguments>>::mode...});
  return mode < 0 ? default_mode<T> : static_cast<access_mode>(mode);
}
template <class... Arguments> constexpr target tagged_target() {
  const int where = std::max({-1, tag_traits<std::remove_cvref_t<Arguments>>::where...});
  return where < 0 ? target::device : static_cast<target>(where);
}

// An accessor's optional tag, which must agree with its type.
template <access_mode Mode> struct tag_for {
  template <class Tag>
    requires(tag_traits<Tag>::mode >= 0)
  tag_for(Tag) {
    static_assert(
        tag_traits<Tag>::mode == static_cast<int>(Mode),
        "SYCL: this tag names another access mode than the accessor's type does, so drop the template arguments");
  }
};

template <class T, int Dimensions, access_mode Mode, class Element, int Rank, class Allocator>
buffer_box<Rank> box_of(const buffer<Element, Rank, Allocator> &from, const range<Rank> &part, const id<Rank> &offset,
                        const property_list &properties) {
  static_assert(std::is_same_v<const T, const Element>, "SYCL: an accessor must have the element type of its buffer");
  static_assert(Mode == access_mode::read || !(std::is_const_v<T> || std::is_const_v<Element>),
                "SYCL: const elements can only be read, so this accessor must be read_only");
  const bool is_no_init = properties.has_property<sycl::property::no_init>();
  if (Mode == access_mode::read && is_no_init)
    fail(errc::invalid, "no_init discards what a read_only accessor would read");
  if (!fits(offset, part, from.get_range()))
    fail(errc::invalid, "this accessor's range and offset run past the end of its buffer");
  const buffer_window &window = inside::state(from);
  const char *const first = window.whole->host_copy + window.offset + linear(offset, from.get_range()) * sizeof(T);
  const binding bound{
      {binding::first_mark, binding::second_mark}, window.whole.get(), reinterpret_cast<uintptr_t>(first)};
  return {bound, Dimensions == 0 ? range<Rank>() + 1 : part, from.get_range(), offset, is_no_init};
}

template <class T, access_mode Mode> using accessed_t = std::conditional_t<Mode == access_mode::read, const T, T>;

} // namespace sycl::detail

// Every constructor of `Class` whose buffer is followed by the given parameters, and then by an optional range, offset,
// tag and properties. Each calls the one that has a range, an offset and properties.
#define DAGSCOPE_SYCL_CONSTRUCTORS(Class, parameters, arguments)                                                       \
  template <class Element, class Allocator>                                                                            \
  Class(buffer<Element, rank, Allocator> &from parameters, const property_list &properties = {})                       \
      : Class(from arguments, from.get_range(), id<rank>(), properties) {}                                             \
  template <class Element, class Allocator>                                                                            \
  Class(buffer<Element, rank, Allocator> &from parameters, detail::tag_for<Mode>,                                      \
        const property_list &properties = {})                                                                          \
      : Class(from arguments, from.get_range(), id<rank>(), properties) {}                                             \
  template <class Element, class Allocator>                                                                            \
  Class(buffer<Element, rank, Allocator> &from parameters, range<rank> part, const property_list &properties = {})     \
      : Class(from arguments, part, id<rank>(), properties) {}                                                         \
  template <class Element, class Allocator>                                                                            \
  Class(buffer<Element, rank, Allocator> &from parameters, range<rank> part, detail::tag_for<Mode>,                    \
        const property_list &properties = {})                                                                          \
      : Class(from arguments, part, id<rank>(), properties) {}                                                         \
  template <class Element, class Allocator>                                                                            \
  Class(buffer<Element, rank, Allocator> &from parameters, range<rank> part, id<rank> offset, detail::tag_for<Mode>,   \
        const property_list &properties = {})                                                                          \
      : Class(from arguments, part, offset, properties) {}
#define DAGSCOPE_SYCL_THEN(...) , __VA_ARGS__
