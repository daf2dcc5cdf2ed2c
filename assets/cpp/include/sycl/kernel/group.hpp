// Work-groups, sub-groups and the `nd_item` that leads to them.
#pragma once

#include <algorithm>
#include <sycl/detail/device.hpp>
#include <sycl/kernel/range.hpp>

namespace sycl {

template <int Dimensions> class h_item;

// A copy between local and global memory is done when its call returns, so all that is left is to meet.
class device_event {
public:
  void wait() const { detail::work_group_barrier(); }
};

template <int Dimensions = 1> class group {
public:
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using linear_id_type = size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_group;

  id_type get_group_id() const { return detail::in_sycl_order<id_type>(detail::group_index); }
  id_type get_local_id() const { return detail::in_sycl_order<id_type>(detail::local_index); }
  range_type get_group_range() const { return detail::in_sycl_order<range_type>(detail::group_count); }
  range_type get_local_range() const { return local_; }
  range_type get_max_local_range() const { return local_; }
  range_type get_global_range() const { return get_group_range() * local_; }
  id_type get_id() const { return get_group_id(); }

  size_t get_group_id(int dimension) const { return get_group_id()[dimension]; }
  size_t get_local_id(int dimension) const { return get_local_id()[dimension]; }
  size_t get_group_range(int dimension) const { return get_group_range()[dimension]; }
  size_t get_local_range(int dimension) const { return local_[dimension]; }
  size_t get_global_range(int dimension) const { return get_global_range()[dimension]; }
  size_t get_id(int dimension) const { return get_group_id(dimension); }
  size_t operator[](int dimension) const { return get_group_id(dimension); }

  size_t get_group_linear_id() const { return detail::linear(get_group_id(), get_group_range()); }
  size_t get_local_linear_id() const { return detail::linear(get_local_id(), local_); }
  size_t get_group_linear_range() const { return get_group_range().size(); }
  size_t get_local_linear_range() const { return local_.size(); }
  size_t get_linear_id() const { return get_group_linear_id(); }
  bool leader() const { return get_local_linear_id() == 0; }

  template <class Body> void parallel_for_work_item(const Body &body) const { parallel_for_work_item(local_, body); }
  template <class Body> void parallel_for_work_item(range_type logical, const Body &body) const {
    for (size_t place = 0; place < logical.size(); ++place)
      body(detail::inside::make<h_item<Dimensions>>(*this, detail::from_linear(place, logical), logical));
  }

  // The stride applies to whichever end is in global memory.
  template <class To, class From>
  device_event async_work_group_copy(To to, From from, size_t count, size_t stride = 1) const {
    const bool gathers = To::address_space == access::address_space::local_space;
    for (size_t i = get_local_linear_id(); i < count; i += local_.size())
      to[gathers ? i : i * stride] = from[gathers ? i * stride : i];
    return {};
  }
  template <class... Events> void wait_for(Events... events) const { (events.wait(), ...); }
  template <access_mode = access_mode::read_write> void mem_fence(access::fence_space = {}) const { detail::fence(); }

  friend bool operator==(const group &, const group &) = default;

private:
  friend detail::inside;
  group() : local_(detail::in_sycl_order<range_type>(detail::local_count)) {}
  explicit group(const range_type &local) : local_(local) {}

  range_type local_;
};

class sub_group {
public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  uint32_t get_group_linear_id() const { return detail::place_in_group() / detail::sub_group_size(); }
  uint32_t get_local_linear_id() const { return detail::place_in_group() % detail::sub_group_size(); }
  uint32_t get_group_linear_range() const { return (detail::items_in_group() - 1) / detail::sub_group_size() + 1; }
  uint32_t get_local_linear_range() const {
    const uint32_t full = detail::sub_group_size(), left = detail::items_in_group() - get_group_linear_id() * full;
    return left < full ? left : full;
  }

  id_type get_group_id() const { return get_group_linear_id(); }
  id_type get_local_id() const { return get_local_linear_id(); }
  range_type get_group_range() const { return get_group_linear_range(); }
  range_type get_local_range() const { return get_local_linear_range(); }
  range_type get_max_local_range() const { return detail::sub_group_size(); }
  bool leader() const { return get_local_linear_id() == 0; }

  // DPC++ had these before SYCL 2020 gave them other names.
  void barrier(access::fence_space = {}) const { detail::sub_group_barrier(); }
  template <class T> T shuffle(T value, id_type lane) const {
    return detail::from_lane(value, lane < get_local_linear_range() ? lane[0] : get_local_linear_id());
  }
  template <class T> T shuffle_down(T value, uint32_t delta) const { return shuffle(value, get_local_id() + delta); }
  template <class T> T shuffle_up(T value, uint32_t delta) const { return shuffle(value, get_local_id() - delta); }
  template <class T> T shuffle_xor(T value, id_type mask) const { return shuffle(value, get_local_id() ^ mask); }

  friend bool operator==(const sub_group &, const sub_group &) = default;

private:
  friend detail::inside;
  sub_group() = default;
};

template <class T> struct is_group : std::is_same<T, sub_group> {};
template <int Dimensions> struct is_group<group<Dimensions>> : std::true_type {};
template <class T> inline constexpr bool is_group_v = is_group<T>::value;

template <class Group> void group_barrier(const Group &, memory_scope scope = memory_scope::work_group) {
  static_assert(is_group_v<Group>,
                "SYCL: group_barrier takes a group or a sub_group, as in group_barrier(item.get_group())");
  if (scope > memory_scope::work_group) detail::fence();
  if constexpr (std::is_same_v<Group, sub_group>)
    detail::sub_group_barrier();
  else
    detail::work_group_barrier();
}

template <int Dimensions = 1> class nd_item {
  using point = id<Dimensions>;
  using sizes = range<Dimensions>;

public:
  static constexpr int dimensions = Dimensions;

  group<Dimensions> get_group() const { return detail::inside::make<group<Dimensions>>(); }
  sub_group get_sub_group() const { return detail::inside::make<sub_group>(); }

  point get_global_id() const { return get_group().get_group_id() * get_local_range() + get_local_id() + offset_; }
  point get_local_id() const { return get_group().get_local_id(); }
  point get_offset() const { return offset_; }
  sizes get_global_range() const { return get_group().get_global_range(); }
  sizes get_local_range() const { return get_group().get_local_range(); }
  sizes get_group_range() const { return get_group().get_group_range(); }
  nd_range<Dimensions> get_nd_range() const { return {get_global_range(), get_local_range(), offset_}; }

  size_t get_global_id(int dimension) const { return get_global_id()[dimension]; }
  size_t get_local_id(int dimension) const { return get_local_id()[dimension]; }
  size_t get_group(int dimension) const { return get_group()[dimension]; }
  size_t get_global_range(int dimension) const { return get_global_range()[dimension]; }
  size_t get_local_range(int dimension) const { return get_local_range()[dimension]; }
  size_t get_group_range(int dimension) const { return get_group_range()[dimension]; }

  size_t get_global_linear_id() const { return detail::linear(get_global_id() - offset_, get_global_range()); }
  size_t get_local_linear_id() const { return get_group().get_local_linear_id(); }
  size_t get_group_linear_id() const { return get_group().get_group_linear_id(); }

  void barrier(access::fence_space = {}) const { detail::work_group_barrier(); }
  template <access_mode = access_mode::read_write> void mem_fence(access::fence_space = {}) const { detail::fence(); }
  template <class... Arguments> device_event async_work_group_copy(Arguments... arguments) const {
    return get_group().async_work_group_copy(arguments...);
  }
  template <class... Events> void wait_for(Events... events) const { get_group().wait_for(events...); }

  friend bool operator==(const nd_item &, const nd_item &) = default;

private:
  friend detail::inside;
  explicit nd_item(const point &offset = {}) : offset_(offset) {}

  point offset_;
};

} // namespace sycl
