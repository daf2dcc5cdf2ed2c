// Printing from a kernel. The text appears at the next wait that covers the kernel.
#pragma once

#include <sycl/kernel/hierarchical.hpp>
#include <sycl/runtime/handler.hpp>

namespace sycl {

enum class stream_manipulator {
  flush,
  dec,
  hex,
  oct,
  noshowbase,
  showbase,
  noshowpos,
  showpos,
  endl,
  fixed,
  scientific,
  hexfloat,
  defaultfloat,
};

#define DAGSCOPE_SYCL_MANIPULATOR(name) inline constexpr stream_manipulator name = stream_manipulator::name;
DAGSCOPE_SYCL_MANIPULATOR(flush);
DAGSCOPE_SYCL_MANIPULATOR(dec);
DAGSCOPE_SYCL_MANIPULATOR(hex);
DAGSCOPE_SYCL_MANIPULATOR(oct);
DAGSCOPE_SYCL_MANIPULATOR(noshowbase);
DAGSCOPE_SYCL_MANIPULATOR(showbase);
DAGSCOPE_SYCL_MANIPULATOR(noshowpos);
DAGSCOPE_SYCL_MANIPULATOR(showpos);
DAGSCOPE_SYCL_MANIPULATOR(endl);
DAGSCOPE_SYCL_MANIPULATOR(fixed);
DAGSCOPE_SYCL_MANIPULATOR(scientific);
DAGSCOPE_SYCL_MANIPULATOR(hexfloat);
DAGSCOPE_SYCL_MANIPULATOR(defaultfloat);
#undef DAGSCOPE_SYCL_MANIPULATOR

namespace detail {

struct precision {
  int digits;
};
struct width {
  int columns;
};

// The manipulators in force, as parts of a `printf` format.
struct stream_format {
  // The work-items share one stream, and each starts with the defaults.
  uint32_t owner = UINT32_MAX;
  int precision = -1;
  int width = 0;
  char base = 'd';
  char notation = 'g';
  bool shows_base = false;
  bool shows_plus = false;

  void apply(stream_manipulator change) {
    using enum stream_manipulator;
    if (change == endl)
      print("\n");
    else if (change >= dec && change <= oct)
      base = change == dec ? 'd' : change == hex ? 'x' : 'o';
    else if (change == noshowbase || change == showbase)
      shows_base = change == showbase;
    else if (change == noshowpos || change == showpos)
      shows_plus = change == showpos;
    else if (change >= fixed)
      notation = "feag"[static_cast<int>(change) - static_cast<int>(fixed)];
  }

  template <class T> void write(T value) const {
    char format[12] = "%";
    char *end = format + 1;
    if (shows_plus) *end++ = '+';
    if (shows_base && std::is_integral_v<T>) *end++ = '#';
    *end++ = '*';
    if constexpr (std::is_integral_v<T>) {
      *end++ = 'l';
      *end++ = 'l';
      *end = base == 'd' && std::is_unsigned_v<T> ? 'u' : base;
      print(format, width, base == 'd' ? static_cast<uint64_t>(value) : uint64_t{bits_of(value)});
    } else {
      *end++ = '.';
      *end++ = '*';
      *end = notation;
      print(format, width, precision, static_cast<double>(value));
    }
  }
};

} // namespace detail

constexpr detail::precision setprecision(int digits) { return {digits}; }
constexpr detail::width setw(int columns) { return {columns}; }

class stream {
public:
  stream(size_t total, size_t each, handler &, const property_list & = {}) : total_(total), each_(each) {}

  size_t size() const noexcept { return total_; }
  size_t get_size() const { return total_; }
  size_t get_work_item_buffer_size() const { return each_; }
  size_t get_max_statement_size() const { return each_; }

  template <class T> friend const stream &operator<<(const stream &out, const T &value) {
    out.write(value);
    return out;
  }

private:
  detail::stream_format &format() const {
    if (format_.owner != detail::place_in_launch()) format_ = {detail::place_in_launch()};
    return format_;
  }

  template <class T> void write(const T &value) const {
    if constexpr (std::is_same_v<T, stream_manipulator>)
      format().apply(value);
    else if constexpr (std::is_same_v<T, detail::precision>)
      format().precision = value.digits;
    else if constexpr (std::is_same_v<T, detail::width>)
      format().width = value.columns;
    else if constexpr (std::is_same_v<T, char>)
      detail::print("%c", value);
    else if constexpr (std::is_same_v<T, bool>)
      write(value ? "true" : "false");
    else if constexpr (std::is_convertible_v<const T &, const char *>)
      detail::print("%s", static_cast<const char *>(value));
    else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, half>)
      format().write(value);
    else if constexpr (std::is_convertible_v<const T &, const void *>)
      detail::print("%p", static_cast<const void *>(value));
    else if constexpr (std::is_enum_v<T> && std::is_convertible_v<T, int>)
      write(+value);
    else if constexpr (detail::has_lanes<T>)
      list(value, T::lane_count);
    else
      static_assert(sizeof(T) == 0,
                    "SYCL: a stream prints only text, numbers, pointers, vectors, ids, ranges and items");
  }

  template <class T> void list(const T &values, size_t count) const {
    for (size_t i = 0; i < count; ++i) *this << (i > 0 ? ", " : "") << +values[i];
  }

  template <int D> void write(const id<D> &value) const {
    *this << '{';
    list(value, D);
    *this << '}';
  }
  template <int D> void write(const range<D> &value) const { write(id<D>(value)); }
  template <int D, bool WithOffset> void write(const item<D, WithOffset> &value) const {
    *this << "item(range: " << value.get_range() << ", id: " << value.get_id();
    if (WithOffset) *this << ", offset: " << value.get_offset();
    *this << ')';
  }
  template <int D> void write(const nd_range<D> &value) const {
    *this << "nd_range(global_range: " << value.get_global_range() << ", local_range: " << value.get_local_range()
          << ", offset: " << value.get_offset() << ')';
  }
  template <int D> void write(const nd_item<D> &value) const {
    *this << "nd_item(global_id: " << value.get_global_id() << ", local_id: " << value.get_local_id() << ')';
  }
  template <int D> void write(const group<D> &value) const {
    *this << "group(id: " << value.get_group_id() << ", global_range: " << value.get_global_range()
          << ", local_range: " << value.get_local_range() << ", group_range: " << value.get_group_range() << ')';
  }
  template <int D> void write(const h_item<D> &value) const {
    *this << "h_item(global " << value.get_global() << ", logical local " << value.get_logical_local()
          << ", physical local " << value.get_physical_local() << ')';
  }

  size_t total_;
  size_t each_;
  mutable detail::stream_format format_;
};

} // namespace sycl
