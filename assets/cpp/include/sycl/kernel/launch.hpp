// What goes to the device for each kind of kernel: its captures, and the function that each simulated thread starts in.
#pragma once

#include <sycl/kernel/hierarchical.hpp>
#include <sycl/kernel/reduction.hpp>
#include <utility>

namespace sycl::detail {

struct unnamed_kernel;

// The runtime takes the name out of this function's signature.
template <class Name> constexpr const char *signature_with() { return __PRETTY_FUNCTION__; }

template <class Name, class Kernel> constexpr const char *kernel_name() {
  return signature_with<std::conditional_t<std::is_same_v<Name, unnamed_kernel>, Kernel, Name>>();
}

template <class Kernel, class... Arguments> constexpr bool is_kernel_for() {
  static_assert(std::is_class_v<Kernel>, "SYCL: a kernel is a lambda or a function object, and not a plain function");
  static_assert(copyable_as_bytes<Kernel>,
                "SYCL: a kernel can capture only what is device copyable, such as numbers, USM pointers and accessors, "
                "and not a vector, string, buffer, queue or host_accessor");
  constexpr bool as_const = std::is_invocable_v<const Kernel &, Arguments &...>;
  if constexpr (!as_const)
    static_assert(!std::is_invocable_v<Kernel &, Arguments &...>,
                  "SYCL: a kernel cannot change its captures, so remove `mutable`, or make its operator() const");
  return as_const || std::is_invocable_v<Kernel &, Arguments &...>;
}

template <class Kernel> struct task_launch {
  static_assert(is_kernel_for<Kernel>(), "SYCL: the kernel of a single_task takes no parameters");

  Kernel kernel;

  static void run(void *self) { static_cast<task_launch *>(self)->kernel(); }
};

template <int Dimensions, class Kernel> struct hierarchical_launch {
  static_assert(is_kernel_for<Kernel, group<Dimensions>>(),
                "SYCL: the kernel of a parallel_for_work_group takes a group with as many dimensions as its range");

  range<Dimensions> groups;
  range<Dimensions> local;
  Kernel kernel;

  static void run(void *self) {
    auto &launch = *static_cast<hierarchical_launch *>(self);
    auto members = inside::make<group<Dimensions>>(launch.local);
    private_bytes() = sizeof(size_t);
    if (launch.groups.size() > 0) launch.kernel(members);
  }
};

template <size_t Place, class Reduction> struct placed {
  static_assert(std::is_base_of_v<reduction_base, Reduction>,
                "SYCL: only reductions may come between the range of a parallel_for and its kernel");
  Reduction reduction;
};

template <class Reduction> using reducer_of = decltype(Reduction::running::front);

template <bool HasGroups, int Dimensions, class Kernel, class Places, class... Reductions> struct parallel_launch;

template <bool HasGroups, int Dimensions, class Kernel, size_t... Places, class... Reductions>
struct parallel_launch<HasGroups, Dimensions, Kernel, std::index_sequence<Places...>, Reductions...>
    : placed<Places, Reductions>... {
  using index = std::conditional_t<HasGroups, nd_item<Dimensions>, item<Dimensions>>;
  static constexpr bool is_callable = is_kernel_for<Kernel, index, reducer_of<Reductions>...>();
  static_assert(is_callable || sizeof...(Reductions) == 0,
                "SYCL: this kernel takes its item first, and then one `auto &` for each reduction");
  static_assert(is_callable || sizeof...(Reductions) > 0 || !HasGroups,
                "SYCL: a kernel over an nd_range takes an nd_item with the same number of dimensions");
  static_assert(is_callable || sizeof...(Reductions) > 0 || HasGroups,
                "SYCL: a kernel over a range takes an id or an item with the same number of dimensions, and only one "
                "over an nd_range takes an nd_item");

  range<Dimensions> global;
  id<Dimensions> offset;
  Kernel kernel;

  static void run(void *self) {
    auto &launch = *static_cast<parallel_launch *>(self);
    if constexpr (is_callable)
      launch.run_with(typename Reductions::running(launch.placed<Places, Reductions>::reduction)...);
  }

  template <class... Running> void run_with(Running &&...running) {
    // A range is rounded up to whole work-groups, and an empty one has a single thread.
    const id<Dimensions> place = inside::make<nd_item<Dimensions>>().get_global_id();
    bool is_inside = true;
    for (int d = 0; d < Dimensions; ++d) is_inside &= place[d] < global[d];
    if (is_inside) {
      index here = index_at(place);
      kernel(here, running.front...);
    }
    (placed<Places, Reductions>::reduction.finish(running, items_in_launch()), ...);
  }

  index index_at(const id<Dimensions> &place) const {
    if constexpr (HasGroups)
      return inside::make<index>(offset);
    else
      return inside::make<index>(place + offset, global, offset);
  }
};

} // namespace sycl::detail
