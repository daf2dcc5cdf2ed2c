// What all accessors share: indexing into a box of elements that lies within a larger one.
#pragma once

#include <compare>
#include <iterator>
#include <sycl/kernel/range.hpp>

namespace sycl::detail {

// What is left of `a[i]` until the other indices follow.
template <class T, int Left> struct rows {
  T *first;
  size_t width;

  decltype(auto) operator[](size_t index) const {
    if constexpr (Left == 1)
      return first[index];
    else
      return rows<T, 1>{first + index * width, 0};
  }
};

// Walks a box of 2 or 3 dimensions row by row.
template <class T, int Dimensions> class box_iterator {
public:
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T *;
  using reference = T &;
  using iterator_category = std::random_access_iterator_tag;

  box_iterator() = default;
  box_iterator(T *first, range<Dimensions> part, range<Dimensions> whole) : first_(first), part_(part), whole_(whole) {}

  T &operator[](difference_type step) const { return first_[linear(from_linear(place_ + step, part_), whole_)]; }
  T &operator*() const { return (*this)[0]; }
  T *operator->() const { return &**this; }

  box_iterator &operator+=(difference_type step) {
    place_ += step;
    return *this;
  }
  box_iterator &operator-=(difference_type step) { return *this += -step; }
  box_iterator &operator++() { return *this += 1; }
  box_iterator &operator--() { return *this -= 1; }
  box_iterator operator++(int) { return ++*this - 1; }
  box_iterator operator--(int) { return --*this + 1; }
  friend box_iterator operator+(box_iterator at, difference_type step) { return at += step; }
  friend box_iterator operator+(difference_type step, box_iterator at) { return at += step; }
  friend box_iterator operator-(box_iterator at, difference_type step) { return at -= step; }
  difference_type operator-(const box_iterator &other) const { return place_ - other.place_; }
  bool operator==(const box_iterator &other) const { return place_ == other.place_; }
  auto operator<=>(const box_iterator &other) const { return place_ <=> other.place_; }

private:
  T *first_ = nullptr;
  range<Dimensions> part_;
  range<Dimensions> whole_;
  difference_type place_ = 0;
};

// An accessor of no dimensions has one element.
constexpr int at_least_one(int dimensions) { return dimensions == 0 ? 1 : dimensions; }

// `Self` has a `state_` that gives the `first()` element, the `part` that it covers and the `whole` that it is in.
template <class Self, class T, int Dimensions> class view {
  static constexpr int rank = at_least_one(Dimensions);

public:
  using value_type = T;
  using reference = T &;
  using const_reference = const T &;
  using iterator = std::conditional_t<rank == 1, T *, box_iterator<T, rank>>;
  using const_iterator = std::conditional_t<rank == 1, const T *, box_iterator<const T, rank>>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;
  using difference_type = std::ptrdiff_t;
  using size_type = size_t;

  range<rank> get_range() const { return box().part; }
  size_t size() const noexcept { return box().part.size(); }
  size_t byte_size() const noexcept { return size() * sizeof(T); }
  size_t max_size() const noexcept { return PTRDIFF_MAX / sizeof(T); }
  bool empty() const noexcept { return size() == 0; }
  size_t get_count() const { return size(); }
  size_t get_size() const { return byte_size(); }

  T &operator[](id<rank> index) const { return first()[linear(index, box().whole)]; }
  rows<T, rank - 1> operator[](size_t index) const
    requires(rank > 1)
  {
    const range<rank> &whole = box().whole;
    if constexpr (rank == 2)
      return {first() + index * whole[1], 0};
    else
      return {first() + index * whole[1] * whole[2], whole[2]};
  }
  template <int Other>
    requires(Other != rank && Other > 1)
  T &operator[](id<Other>) const {
    static_assert(Other == rank, "SYCL: this id does not have the same number of dimensions as the accessor");
  }

  operator T &() const
    requires(Dimensions == 0)
  {
    return *first();
  }
  const Self &operator=(const std::remove_const_t<T> &value) const
    requires(Dimensions == 0)
  {
    *first() = value;
    return static_cast<const Self &>(*this);
  }

  iterator begin() const noexcept { return start<iterator>(); }
  iterator end() const noexcept { return begin() + size(); }
  const_iterator cbegin() const noexcept { return start<const_iterator>(); }
  const_iterator cend() const noexcept { return cbegin() + size(); }
  reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const noexcept { return const_reverse_iterator(cend()); }
  const_reverse_iterator crend() const noexcept { return const_reverse_iterator(cbegin()); }

  void swap(Self &other) { std::swap(static_cast<Self &>(*this), other); }
  friend bool operator==(const Self &a, const Self &b) {
    return a.first() == b.first() && a.box().part == b.box().part;
  }

protected:
  T *first() const { return static_cast<T *>(box().first()); }

private:
  const auto &box() const { return inside::state(static_cast<const Self &>(*this)); }

  template <class Iterator> Iterator start() const {
    if constexpr (rank == 1)
      return first();
    else
      return {first(), box().part, box().whole};
  }
};

} // namespace sycl::detail
