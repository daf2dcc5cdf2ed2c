// Reference counts and a growing list. They stand in for `shared_ptr` and `vector`, which every program would
// otherwise have to compile.
#pragma once

#include <cstddef>
#include <cstdlib>

namespace sycl::detail {

// Shares a `State`, which has a count called `references`, and a `retire()` for when that comes to 0.
template <class State> class shared {
public:
  shared() = default;
  explicit shared(State *state) noexcept : state_(state) { retain(state_); }
  shared(const shared &other) noexcept : shared(other.state_) {}
  shared(shared &&other) noexcept : state_(other.state_) { other.state_ = nullptr; }
  shared &operator=(shared other) noexcept {
    State *const old = state_;
    state_ = other.state_;
    other.state_ = old;
    return *this;
  }
  ~shared() { release(state_); }

  static void retain(State *state) noexcept {
    if (state) ++state->references;
  }
  [[gnu::noinline]] static void release(State *state) noexcept {
    if (state && --state->references == 0) state->retire();
  }

  State *get() const noexcept { return state_; }
  State *operator->() const noexcept { return state_; }
  explicit operator bool() const noexcept { return state_ != nullptr; }
  bool operator==(const shared &) const = default;

private:
  State *state_ = nullptr;
};

// A list of trivially copyable values.
template <class T> class list {
public:
  list() = default;
  list(const list &) = delete;
  list &operator=(const list &) = delete;
  ~list() { std::free(static_cast<void *>(values_)); }

  [[gnu::noinline]] void add(const T &value) noexcept {
    if (size_ == capacity_) {
      capacity_ = 2 * capacity_ + 4;
      values_ = static_cast<T *>(std::realloc(static_cast<void *>(values_), capacity_ * sizeof(T)));
    }
    values_[size_++] = value;
  }
  const T *begin() const noexcept { return values_; }
  const T *end() const noexcept { return values_ + size_; }
  size_t size() const noexcept { return size_; }

private:
  T *values_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// The one door to the private parts of SYCL's classes, which keeps their public faces as the specification has them.
struct inside {
  template <class T> static auto &state(T &object) { return object.state_; }
  template <class T, class... Arguments> static T make(Arguments &&...arguments) {
    return T(static_cast<Arguments &&>(arguments)...);
  }
};

} // namespace sycl::detail
