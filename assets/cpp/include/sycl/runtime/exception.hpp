// Synchronous and asynchronous errors.
#pragma once

#include <exception>
#include <functional>
#include <stdexcept>
#include <string>
#include <sycl/detail/calls.hpp>
#include <sycl/detail/shared.hpp>
#include <system_error>
#include <vector>

namespace sycl {

enum class errc {
  success,
  runtime,
  kernel,
  accessor,
  nd_range,
  event,
  kernel_argument,
  build,
  invalid,
  memory_allocation,
  platform,
  profiling,
  feature_not_supported,
  kernel_not_supported,
  backend_mismatch,
};

} // namespace sycl

template <> struct std::is_error_code_enum<sycl::errc> : std::true_type {};

namespace sycl {

class context;

class exception_list {
public:
  using value_type = std::exception_ptr;
  using reference = value_type &;
  using const_reference = const value_type &;
  using size_type = size_t;
  using iterator = std::vector<std::exception_ptr>::const_iterator;
  using const_iterator = iterator;

  size_type size() const { return state_.size(); }
  iterator begin() const { return state_.begin(); }
  iterator end() const { return state_.end(); }

private:
  friend detail::inside;
  std::vector<std::exception_ptr> state_;
};

using async_handler = std::function<void(exception_list)>;

namespace detail {

struct error_category final : std::error_category {
  const char *name() const noexcept override { return "sycl"; }
  std::string message(int) const override { return "SYCL error"; }
};

struct context_state {
  uint32_t device;
  async_handler handler;
  int references = 0;
  void retire() { delete this; }
};

} // namespace detail

inline const std::error_category &sycl_category() noexcept {
  static const detail::error_category category;
  return category;
}

inline std::error_code make_error_code(errc code) noexcept { return {static_cast<int>(code), sycl_category()}; }

class exception : public std::exception {
public:
  exception(std::error_code code, const char *what) : code_(code), what_(what) {}
  exception(std::error_code code, const std::string &what) : exception(code, what.c_str()) {}
  exception(std::error_code code) : exception(code, code.message()) {}
  exception(int code, const std::error_category &category, const std::string &what = {})
      : exception({code, category}, what) {}
  template <class... Rest> exception(const context &where, const Rest &...rest);

  const std::error_code &code() const noexcept { return code_; }
  const std::error_category &category() const noexcept { return code_.category(); }
  const char *what() const noexcept override { return what_.what(); }
  bool has_context() const noexcept { return static_cast<bool>(context_); }
  context get_context() const;

private:
  std::error_code code_;
  // Holds the text, since copying this cannot throw.
  std::runtime_error what_;
  detail::shared<detail::context_state> context_;
};

namespace detail {

[[noreturn, gnu::noinline]] inline void fail(errc code, const char *message) {
  dagscope_sycl_note_exception(static_cast<int>(code), message);
  throw exception(code, message);
}

inline void check(const failure &error) {
  if (error.code != 0) fail(static_cast<errc>(error.code), error.message);
}

} // namespace detail
} // namespace sycl
