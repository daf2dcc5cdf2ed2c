// `parallel_for_work_group`. One simulated thread runs each work-group, and takes its work-items in turn.
#pragma once

#include <cassert>
#include <new>
#include <sycl/kernel/group.hpp>

namespace sycl {

template <int Dimensions = 1> class h_item {
  using point = id<Dimensions>;
  using sizes = range<Dimensions>;
  using placed = item<Dimensions, false>;

public:
  static constexpr int dimensions = Dimensions;

  placed get_global() const { return detail::inside::make<placed>(get_global_id(), get_global_range()); }
  placed get_local() const { return get_logical_local(); }
  placed get_logical_local() const { return detail::inside::make<placed>(id_, range_); }
  placed get_physical_local() const {
    return detail::inside::make<placed>(get_physical_local_id(), get_physical_local_range());
  }

#define DAGSCOPE_SYCL_QUERY(Type, name, value)                                                                         \
  Type name() const { return value; }                                                                                  \
  size_t name(int dimension) const { return name()[dimension]; }
  DAGSCOPE_SYCL_QUERY(sizes, get_global_range, group_.get_global_range());
  DAGSCOPE_SYCL_QUERY(point, get_global_id,
                      (group_.get_group_id() * group_.get_local_range()) + get_physical_local_id());
  DAGSCOPE_SYCL_QUERY(sizes, get_local_range, range_);
  DAGSCOPE_SYCL_QUERY(point, get_local_id, id_);
  DAGSCOPE_SYCL_QUERY(sizes, get_logical_local_range, range_);
  DAGSCOPE_SYCL_QUERY(point, get_logical_local_id, id_);
  DAGSCOPE_SYCL_QUERY(sizes, get_physical_local_range, group_.get_local_range());
  DAGSCOPE_SYCL_QUERY(point, get_physical_local_id, id_ % group_.get_local_range());
#undef DAGSCOPE_SYCL_QUERY

private:
  friend detail::inside;
  h_item(const group<Dimensions> &owner, const point &index, const sizes &logical)
      : group_(owner), id_(index), range_(logical) {}

  group<Dimensions> group_;
  point id_;
  sizes range_;
};

namespace detail {

// The work-group's scratch memory is a stack of `private_memory`, and begins with the bytes that are in use.
inline size_t &private_bytes() { return *reinterpret_cast<size_t *>(scratch()); }

} // namespace detail

template <class T, int Dimensions = 1> class private_memory {
public:
  private_memory(const group<Dimensions> &owner) : start_(detail::private_bytes()) {
    const size_t count = owner.get_local_linear_range();
    detail::private_bytes() += count * sizeof(T);
    assert(detail::private_bytes() <= detail::scratch_bytes && "private_memory fits in Dagscope's 32 KiB");
    for (size_t i = 0; i < count; ++i) new (values() + i) T();
  }
  private_memory(const private_memory &) = delete;
  private_memory &operator=(const private_memory &) = delete;
  ~private_memory() { detail::private_bytes() = start_; }

  T &operator()(const h_item<Dimensions> &at) { return values()[at.get_physical_local().get_linear_id()]; }

private:
  T *values() const { return reinterpret_cast<T *>(detail::scratch() + start_); }

  size_t start_;
};

} // namespace sycl
