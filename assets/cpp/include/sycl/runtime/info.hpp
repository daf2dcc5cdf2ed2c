// What `get_info` can be asked. Each descriptor holds its own answer, so a program compiles only those that it uses.
#pragma once

#include <cstdint>
#include <string>
#include <sycl/detail/calls.hpp>
#include <sycl/kernel/range.hpp>
#include <vector>

namespace sycl {

class context;
class device;
class platform;

namespace detail {

inline device_facts facts_of(uint32_t device) {
  device_facts facts;
  dagscope_sycl_describe_device(device, &facts);
  return facts;
}

constexpr bool has_aspect(aspect wanted) {
  using enum aspect;
  return wanted == gpu || wanted == fp16 || wanted == fp64 || wanted == atomic64 || wanted == queue_profiling ||
         wanted == ext_intel_free_memory || (wanted >= usm_device_allocations && wanted < usm_system_allocations);
}

inline std::vector<aspect> all_aspects() {
  std::vector<aspect> all;
  for (int number = 0; number <= static_cast<int>(aspect::ext_intel_free_memory); ++number)
    if (has_aspect(static_cast<aspect>(number))) all.push_back(static_cast<aspect>(number));
  return all;
}

enum class subject { platform, device, context, queue, event, event_profiling };

template <subject Subject, class T> struct descriptor {
  static constexpr subject about = Subject;
  using return_type = T;
};

template <class Descriptor, subject Subject, class Object> auto ask(const Object &object) {
  constexpr bool fits = requires { requires Descriptor::about == Subject; };
  static_assert(fits, "SYCL: this descriptor is about another kind of object, as the namespace that holds it says");
  if constexpr (fits) return Descriptor::answer(object);
}

} // namespace detail

#define DAGSCOPE_SYCL_INFO(kind, name, Type, ...)                                                                      \
  struct name : sycl::detail::descriptor<sycl::detail::subject::kind, Type> {                                          \
    template <class Object, class Answer = Type> static Answer answer([[maybe_unused]] const Object &it) {             \
      return __VA_ARGS__;                                                                                              \
    }                                                                                                                  \
  }
#define DAGSCOPE_SYCL_FACT(field) sycl::detail::facts_of(sycl::detail::inside::state(it)).field
#define DAGSCOPE_SYCL_DEVICE(name, Type, ...) DAGSCOPE_SYCL_INFO(device, name, Type, __VA_ARGS__)
#define DAGSCOPE_SYCL_WIDTH(type, width)                                                                               \
  DAGSCOPE_SYCL_DEVICE(preferred_vector_width_##type, uint32_t, width);                                                \
  DAGSCOPE_SYCL_DEVICE(native_vector_width_##type, uint32_t, width)
#define DAGSCOPE_SYCL_CAPABILITIES(kind)                                                                               \
  DAGSCOPE_SYCL_INFO(kind, atomic_memory_order_capabilities, std::vector<memory_order>, DAGSCOPE_SYCL_ORDERS);         \
  DAGSCOPE_SYCL_INFO(kind, atomic_fence_order_capabilities, std::vector<memory_order>, DAGSCOPE_SYCL_ORDERS);          \
  DAGSCOPE_SYCL_INFO(kind, atomic_memory_scope_capabilities, std::vector<memory_scope>, DAGSCOPE_SYCL_SCOPES);         \
  DAGSCOPE_SYCL_INFO(kind, atomic_fence_scope_capabilities, std::vector<memory_scope>, DAGSCOPE_SYCL_SCOPES)
#define DAGSCOPE_SYCL_ORDERS                                                                                           \
  {memory_order_relaxed, memory_order_acquire, memory_order_release, memory_order_acq_rel, memory_order_seq_cst}
#define DAGSCOPE_SYCL_SCOPES                                                                                           \
  {memory_scope_work_item, memory_scope_sub_group, memory_scope_work_group, memory_scope_device, memory_scope_system}
#define DAGSCOPE_SYCL_IEEE {fp_config::denorm, fp_config::inf_nan, fp_config::round_to_nearest, fp_config::fma}

namespace info {

enum class device_type : unsigned { cpu, gpu, accelerator, custom, automatic, host, all };
enum class partition_property { no_partition, partition_equally, partition_by_counts, partition_by_affinity_domain };
enum class partition_affinity_domain {
  not_applicable,
  numa,
  L4_cache,
  L3_cache,
  L2_cache,
  L1_cache,
  next_partitionable
};
enum class local_mem_type { none, local, global };
enum class global_mem_cache_type { none, read_only, read_write };
enum class execution_capability { exec_kernel, exec_native_kernel };
enum class event_command_status { submitted, running, complete };
enum class fp_config {
  denorm,
  inf_nan,
  round_to_nearest,
  round_to_zero,
  round_to_inf,
  fma,
  correctly_rounded_divide_sqrt,
  soft_float,
};

namespace platform {
DAGSCOPE_SYCL_INFO(platform, name, std::string, std::string("Dagscope platform of ") + DAGSCOPE_SYCL_FACT(name));
DAGSCOPE_SYCL_INFO(platform, vendor, std::string, "Dagscope");
DAGSCOPE_SYCL_INFO(platform, version, std::string, "SYCL 2020");
DAGSCOPE_SYCL_INFO(platform, profile, std::string, "FULL_PROFILE");
DAGSCOPE_SYCL_INFO(platform, extensions, std::vector<std::string>, {});
} // namespace platform

namespace device {
DAGSCOPE_SYCL_DEVICE(name, std::string, DAGSCOPE_SYCL_FACT(name));
DAGSCOPE_SYCL_DEVICE(max_compute_units, uint32_t, DAGSCOPE_SYCL_FACT(compute_units));
DAGSCOPE_SYCL_DEVICE(max_clock_frequency, uint32_t, DAGSCOPE_SYCL_FACT(clock_mhz));
DAGSCOPE_SYCL_DEVICE(max_work_group_size, size_t, DAGSCOPE_SYCL_FACT(work_group_size));
DAGSCOPE_SYCL_DEVICE(max_num_sub_groups, uint32_t,
                     (DAGSCOPE_SYCL_FACT(work_group_size) - 1) / DAGSCOPE_SYCL_FACT(sub_group_size) + 1);
DAGSCOPE_SYCL_DEVICE(sub_group_sizes, std::vector<size_t>, Answer(1, DAGSCOPE_SYCL_FACT(sub_group_size)));
DAGSCOPE_SYCL_DEVICE(global_mem_size, uint64_t, DAGSCOPE_SYCL_FACT(memory));
DAGSCOPE_SYCL_DEVICE(max_mem_alloc_size, uint64_t, DAGSCOPE_SYCL_FACT(memory));
DAGSCOPE_SYCL_DEVICE(local_mem_size, uint64_t, DAGSCOPE_SYCL_FACT(local_memory));
DAGSCOPE_SYCL_DEVICE(platform, sycl::platform, it.get_platform());
DAGSCOPE_SYCL_DEVICE(aspects, std::vector<aspect>, sycl::detail::all_aspects());

template <int Dimensions = 3>
DAGSCOPE_SYCL_DEVICE(max_work_item_sizes, range<Dimensions>, Answer() + DAGSCOPE_SYCL_FACT(work_group_size));

// The answers from here on are the same for every simulated device.
DAGSCOPE_SYCL_DEVICE(device_type, info::device_type, info::device_type::gpu);
DAGSCOPE_SYCL_DEVICE(vendor, std::string, "Dagscope");
DAGSCOPE_SYCL_DEVICE(vendor_id, uint32_t, 0);
DAGSCOPE_SYCL_DEVICE(driver_version, std::string, "simulated");
DAGSCOPE_SYCL_DEVICE(backend_version, std::string, "simulated");
DAGSCOPE_SYCL_DEVICE(version, std::string, "SYCL 2020");
DAGSCOPE_SYCL_DEVICE(profile, std::string, "FULL_PROFILE");
DAGSCOPE_SYCL_DEVICE(extensions, std::vector<std::string>, {});
DAGSCOPE_SYCL_DEVICE(built_in_kernels, std::vector<std::string>, {});
DAGSCOPE_SYCL_DEVICE(max_work_item_dimensions, uint32_t, 3);
DAGSCOPE_SYCL_DEVICE(address_bits, uint32_t, 32);
DAGSCOPE_SYCL_DEVICE(max_parameter_size, size_t, 65536);
DAGSCOPE_SYCL_DEVICE(mem_base_addr_align, uint32_t, 8);
DAGSCOPE_SYCL_DEVICE(max_constant_buffer_size, uint64_t, 65536);
DAGSCOPE_SYCL_DEVICE(max_constant_args, uint32_t, 8);
DAGSCOPE_SYCL_DEVICE(global_mem_cache_type, info::global_mem_cache_type, info::global_mem_cache_type::none);
DAGSCOPE_SYCL_DEVICE(global_mem_cache_line_size, uint32_t, 128);
DAGSCOPE_SYCL_DEVICE(global_mem_cache_size, uint64_t, 0);
DAGSCOPE_SYCL_DEVICE(local_mem_type, info::local_mem_type, info::local_mem_type::local);
DAGSCOPE_SYCL_DEVICE(profiling_timer_resolution, size_t, 1);
DAGSCOPE_SYCL_DEVICE(printf_buffer_size, size_t, 1 << 20);
DAGSCOPE_SYCL_DEVICE(partition_max_sub_devices, uint32_t, 0);
DAGSCOPE_SYCL_DEVICE(partition_properties, std::vector<partition_property>, {});
DAGSCOPE_SYCL_DEVICE(partition_affinity_domains, std::vector<partition_affinity_domain>, {});
DAGSCOPE_SYCL_DEVICE(partition_type_property, partition_property, partition_property::no_partition);
DAGSCOPE_SYCL_DEVICE(execution_capabilities, std::vector<execution_capability>, {execution_capability::exec_kernel});
DAGSCOPE_SYCL_DEVICE(half_fp_config, std::vector<fp_config>, DAGSCOPE_SYCL_IEEE);
DAGSCOPE_SYCL_DEVICE(single_fp_config, std::vector<fp_config>, DAGSCOPE_SYCL_IEEE);
DAGSCOPE_SYCL_DEVICE(double_fp_config, std::vector<fp_config>, DAGSCOPE_SYCL_IEEE);
DAGSCOPE_SYCL_DEVICE(is_available, bool, true);
DAGSCOPE_SYCL_DEVICE(is_endian_little, bool, true);
DAGSCOPE_SYCL_DEVICE(is_compiler_available, bool, false);
DAGSCOPE_SYCL_DEVICE(is_linker_available, bool, false);
DAGSCOPE_SYCL_DEVICE(image_support, bool, false);
DAGSCOPE_SYCL_DEVICE(host_unified_memory, bool, false);
DAGSCOPE_SYCL_DEVICE(error_correction_support, bool, false);
DAGSCOPE_SYCL_DEVICE(sub_group_independent_forward_progress, bool, false);
DAGSCOPE_SYCL_DEVICE(queue_profiling, bool, true);
DAGSCOPE_SYCL_DEVICE(usm_device_allocations, bool, true);
DAGSCOPE_SYCL_DEVICE(usm_host_allocations, bool, true);
DAGSCOPE_SYCL_DEVICE(usm_shared_allocations, bool, true);
DAGSCOPE_SYCL_DEVICE(usm_system_allocations, bool, false);
DAGSCOPE_SYCL_WIDTH(char, 1);
DAGSCOPE_SYCL_WIDTH(short, 1);
DAGSCOPE_SYCL_WIDTH(int, 1);
DAGSCOPE_SYCL_WIDTH(long, 1);
DAGSCOPE_SYCL_WIDTH(half, 1);
DAGSCOPE_SYCL_WIDTH(float, 1);
DAGSCOPE_SYCL_WIDTH(double, 1);
DAGSCOPE_SYCL_CAPABILITIES(device);
} // namespace device

namespace context {
DAGSCOPE_SYCL_INFO(context, platform, sycl::platform, it.get_platform());
DAGSCOPE_SYCL_INFO(context, devices, std::vector<sycl::device>, it.get_devices());
DAGSCOPE_SYCL_CAPABILITIES(context);
} // namespace context

namespace queue {
DAGSCOPE_SYCL_INFO(queue, context, sycl::context, it.get_context());
DAGSCOPE_SYCL_INFO(queue, device, sycl::device, it.get_device());
} // namespace queue

namespace event {
DAGSCOPE_SYCL_INFO(event, command_execution_status, event_command_status,
                   static_cast<Answer>(sycl::detail::dagscope_sycl_event_status(it)));
} // namespace event

namespace event_profiling {
DAGSCOPE_SYCL_INFO(event_profiling, command_submit, uint64_t, it(0));
DAGSCOPE_SYCL_INFO(event_profiling, command_start, uint64_t, it(1));
DAGSCOPE_SYCL_INFO(event_profiling, command_end, uint64_t, it(2));
} // namespace event_profiling

} // namespace info

namespace ext::intel::info::device {
DAGSCOPE_SYCL_DEVICE(free_memory, uint64_t, DAGSCOPE_SYCL_FACT(free_memory));
} // namespace ext::intel::info::device

#undef DAGSCOPE_SYCL_IEEE
#undef DAGSCOPE_SYCL_SCOPES
#undef DAGSCOPE_SYCL_ORDERS
#undef DAGSCOPE_SYCL_CAPABILITIES
#undef DAGSCOPE_SYCL_WIDTH
#undef DAGSCOPE_SYCL_DEVICE
#undef DAGSCOPE_SYCL_FACT
#undef DAGSCOPE_SYCL_INFO

} // namespace sycl
