// A pointer that names its address space. All spaces are one here, so it is a plain pointer.
#pragma once

#include <iterator>
#include <sycl/enums.hpp>
#include <type_traits>

namespace sycl {

template <class T, access::address_space Space, access::decorated Decorated = access::decorated::legacy>
class multi_ptr {
public:
  static constexpr bool is_decorated = Decorated == access::decorated::yes;
  static constexpr access::address_space address_space = Space;
  using value_type = T;
  using element_type = T;
  using pointer = T *;
  using reference = std::add_lvalue_reference_t<T>;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  multi_ptr(T *raw = nullptr) : raw_(raw) {}
  template <class Other, access::address_space OtherSpace, access::decorated OtherDecorated>
    requires(OtherSpace == Space || Space == access::address_space::generic_space ||
             OtherSpace == access::address_space::generic_space)
  explicit(!std::is_convertible_v<Other *, T *>) multi_ptr(const multi_ptr<Other, OtherSpace, OtherDecorated> &other)
      : raw_(static_cast<T *>(other.get())) {}
  template <class Accessor>
    requires requires(const Accessor &from) { from.template get_multi_ptr<Decorated>(); }
  multi_ptr(const Accessor &from) : raw_(from.template get_multi_ptr<Decorated>().get()) {}

  // Comparing, indexing and subtracting go through this.
  operator T *() const { return raw_; }
  T *get() const { return raw_; }
  T *get_raw() const { return raw_; }
  T *get_decorated() const { return raw_; }
  reference operator*() const { return *raw_; }
  T *operator->() const { return raw_; }
  void prefetch(size_t) const {}

  multi_ptr &operator+=(difference_type step) { return *this = raw_ + step; }
  multi_ptr &operator-=(difference_type step) { return *this = raw_ - step; }
  multi_ptr &operator++() { return *this += 1; }
  multi_ptr &operator--() { return *this -= 1; }
  multi_ptr operator++(int) { return raw_++; }
  multi_ptr operator--(int) { return raw_--; }
  template <std::convertible_to<difference_type> Step> multi_ptr operator+(const Step &step) const {
    return raw_ + step;
  }
  template <std::convertible_to<difference_type> Step> multi_ptr operator-(const Step &step) const {
    return raw_ - step;
  }

private:
  T *raw_;
};

template <access::address_space Space, access::decorated Decorated, class T>
multi_ptr<T, Space, Decorated> address_space_cast(T *pointer) {
  return pointer;
}
template <class T, access::address_space Space, access::decorated Decorated = access::decorated::legacy>
multi_ptr<T, Space, Decorated> make_ptr(T *pointer) {
  return pointer;
}

#define DAGSCOPE_SYCL_POINTERS(space)                                                                                  \
  template <class T, access::decorated Decorated = access::decorated::legacy>                                          \
  using space##_ptr = multi_ptr<T, access::address_space::space##_space, Decorated>;                                   \
  template <class T> using raw_##space##_ptr = space##_ptr<T, access::decorated::no>;                                  \
  template <class T> using decorated_##space##_ptr = space##_ptr<T, access::decorated::yes>;
DAGSCOPE_SYCL_POINTERS(global);
DAGSCOPE_SYCL_POINTERS(local);
DAGSCOPE_SYCL_POINTERS(private);
DAGSCOPE_SYCL_POINTERS(constant);
DAGSCOPE_SYCL_POINTERS(generic);
#undef DAGSCOPE_SYCL_POINTERS

template <class T> struct remove_decoration : std::type_identity<T> {};
template <class T> using remove_decoration_t = T;

} // namespace sycl
