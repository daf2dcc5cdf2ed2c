// What a buffer shares with its copies, its sub-buffers and its reinterpretations.
#pragma once

#include <algorithm>
#include <memory>
#include <sycl/runtime/property.hpp>
#include <utility>

namespace sycl::detail {

// Host memory that a buffer needs more than a plain pointer for.
struct host_data {
  virtual ~host_data() = default;
  // Where the runtime is to write the buffer's contents, or null if they are no longer wanted.
  virtual void *destination() = 0;
  virtual void written() {}

  host_data *next = nullptr;
};

// The buffer shares the memory, and writes back only if another owner is left to see it.
template <class T> struct shared_host_data final : host_data {
  explicit shared_host_data(std::shared_ptr<T> data) : data(std::move(data)) {}
  void *destination() override {
    if constexpr (std::is_const_v<std::remove_extent_t<T>>)
      return nullptr;
    else
      return data.use_count() > 1 ? data.get() : nullptr;
  }
  std::shared_ptr<T> data;
};

template <class T> struct weak_host_data final : host_data {
  explicit weak_host_data(std::weak_ptr<T> data) : data(std::move(data)) {}
  void *destination() override { return (held = data.lock()).get(); }
  std::weak_ptr<T> data;
  std::shared_ptr<T> held;
};

// The runtime writes only to plain memory, so any other iterator gets the contents by way of some.
template <class T, class Iterator> struct iterator_host_data final : host_data {
  iterator_host_data(Iterator out, size_t count) : out(out), count(count) {}
  ~iterator_host_data() override { std::free(staging); }
  void *destination() override { return staging = static_cast<T *>(std::malloc(count * sizeof(T))); }
  void written() override { std::copy_n(staging, count, out); }
  Iterator out;
  size_t count;
  T *staging = nullptr;
};

struct buffer_state {
  property_list properties;
  char *host_copy = nullptr;
  // A list of what must live as long as the buffer.
  host_data *held = nullptr;
  // The contents go to `final_data`, which is in that list, or without it to `final_pointer`.
  host_data *final_data = nullptr;
  void *final_pointer = nullptr;
  bool writes_back = true;
  int references = 0;

  void hold(host_data *data) {
    data->next = held;
    held = data;
  }

  void set_final(void *pointer, host_data *data) {
    if (data) hold(data);
    final_pointer = pointer;
    final_data = data;
  }

  void retire() noexcept {
    void *const destination = !writes_back ? nullptr : final_data ? final_data->destination() : final_pointer;
    if (dagscope_sycl_buffer_destroy(this, destination, held != nullptr) && final_data) final_data->written();
    while (held) delete std::exchange(held, held->next);
    delete this;
  }
};

// The bytes of a `buffer_state` that one buffer object stands for start at `offset`.
struct buffer_window {
  shared<buffer_state> whole;
  size_t offset = 0;
  bool is_part = false;

  bool operator==(const buffer_window &) const = default;
};

[[gnu::noinline]] inline buffer_window make_buffer(element type, size_t count, size_t size, buffer_source source,
                                                   const void *data, const property_list &properties,
                                                   const void *variable) {
  if (!data) source = buffer_source::nothing;
  if (properties.has_property<property::buffer::use_host_ptr>() && source == buffer_source::host_data)
    source = buffer_source::host_pointer;
  auto *const state = new buffer_state{properties};
  failure error;
  state->host_copy =
      static_cast<char *>(dagscope_sycl_buffer_create(state, type, count, size, source, data, variable, &error));
  if (error.code != 0) delete state;
  check(error);
  return {shared<buffer_state>(state)};
}

} // namespace sycl::detail
