// The C interface to the runtime. `src/guest/sycl/records.rs` reads these records, so the two change together.
// A queue, buffer, host accessor or event is known to the runtime by the address of its shared state.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sycl::detail {

// Why a call failed. `code` is an `errc`, and stays 0 if the call succeeds.
struct failure {
  int code = 0;
  char message[508];
};

struct device_facts {
  char name[64];
  uint64_t memory;
  uint64_t free_memory;
  uint32_t compute_units;
  uint32_t work_group_size;
  uint32_t local_memory;
  uint32_t sub_group_size;
  uint64_t clock_mhz;
};

// How the data view shows memory.
enum class element : uint32_t { u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64 };

enum class declared_mode : uint32_t { read, write, read_write, no_init };

// The bytes of a buffer that one accessor covers.
struct requirement {
  void *buffer;
  size_t offset;
  size_t bytes;
  declared_mode mode;
};

// One end of a copy or fill: `planes` times `rows` runs of `width` bytes.
struct region {
  // Null for memory that is given by a pointer, which `start` then is.
  void *buffer;
  uintptr_t start;
  size_t width;
  size_t rows = 1;
  size_t row_pitch = 0;
  size_t planes = 1;
  size_t plane_pitch = 0;
};

// The start of every accessor. The runtime finds these among a kernel's captures by their mark, and points `data`
// at the device's copy. A local accessor has no buffer, and its `data` is an offset.
struct binding {
  static constexpr uint32_t first_mark = 0xACCE5502, second_mark = 0x9D3B71E5;
  uint32_t mark[2];
  void *buffer;
  uintptr_t data;
};

enum class action : uint32_t {
  none,
  single_task,
  range_kernel,
  nd_range_kernel,
  hierarchical_kernel,
  host_task,
  copy,
  fill,
  prefetch,
  update_host,
  barrier,
  wait_for_events,
};

struct command_group {
  void *queue;
  action what;
  const requirement *requirements;
  size_t requirement_count;
  void *const *events;
  size_t event_count;
  // A function's signature that holds the kernel's name as a template argument.
  const char *name;
  void (*entry)(void *);
  // A kernel's captures, a host task's closure or a fill's pattern.
  void *data;
  size_t data_bytes;
  // In SYCL's order, so the last of the `dimensions` varies fastest.
  size_t dimensions;
  size_t global[3];
  size_t local[3];
  size_t local_bytes;
  region to;
  region from;
};

enum class buffer_source : uint32_t { nothing, own_copy, const_data, host_data, host_pointer };

#define DAGSCOPE_SYCL_CALL(name)                                                                                       \
  __attribute__((import_module("dagscope"), import_name("sycl_" #name))) dagscope_sycl_##name

// `variable` is the address of the object being constructed, whose name the log takes.
extern "C" {
uint32_t DAGSCOPE_SYCL_CALL(device_count)() noexcept;
void DAGSCOPE_SYCL_CALL(describe_device)(uint32_t device, device_facts *facts) noexcept;
void DAGSCOPE_SYCL_CALL(note_stand_in)(const char *wanted) noexcept;
void DAGSCOPE_SYCL_CALL(note_exception)(int code, const char *message) noexcept;

void DAGSCOPE_SYCL_CALL(queue_create)(void *queue, uint32_t device, uint32_t in_order, uint32_t profiles,
                                      const void *variable) noexcept;
void DAGSCOPE_SYCL_CALL(queue_release)(void *queue) noexcept;
void DAGSCOPE_SYCL_CALL(queue_wait)(void *queue, failure *fault) noexcept;
uint32_t DAGSCOPE_SYCL_CALL(queue_is_idle)(void *queue) noexcept;
void DAGSCOPE_SYCL_CALL(submit)(const command_group *group, void *event, failure *error) noexcept;

void DAGSCOPE_SYCL_CALL(event_wait)(void *event, failure *fault) noexcept;
uint32_t DAGSCOPE_SYCL_CALL(event_status)(void *event) noexcept;
// `moment` counts submission, start and end.
void DAGSCOPE_SYCL_CALL(event_time)(void *event, uint32_t moment, uint64_t *nanoseconds) noexcept;

// Gives the address of the host's copy.
void *DAGSCOPE_SYCL_CALL(buffer_create)(void *buffer, element type, size_t count, size_t size, buffer_source source,
                                        const void *data, const void *variable, failure *error) noexcept;
// Gives whether it wrote to `final_data`, which may be null.
uint32_t DAGSCOPE_SYCL_CALL(buffer_destroy)(void *buffer, void *final_data, uint32_t holds_host_memory) noexcept;
void DAGSCOPE_SYCL_CALL(host_access_begin)(void *accessor, const requirement *wanted, failure *error) noexcept;
void DAGSCOPE_SYCL_CALL(host_access_end)(void *accessor) noexcept;

// `kind` is a `usm::alloc`.
void *DAGSCOPE_SYCL_CALL(allocate)(uint32_t kind, uint32_t device, element type, size_t count, size_t size,
                                   size_t alignment) noexcept;
void DAGSCOPE_SYCL_CALL(free)(void *pointer) noexcept;
uint32_t DAGSCOPE_SYCL_CALL(pointer_kind)(const void *pointer, uint32_t *device) noexcept;
}

#undef DAGSCOPE_SYCL_CALL

} // namespace sycl::detail
