// Devices, platforms and selectors. Each simulated device is a platform of its own.
#pragma once

#include <algorithm>
#include <ostream>
#include <sycl/runtime/exception.hpp>
#include <sycl/runtime/info.hpp>

namespace sycl {
namespace detail {

template <class T>
concept selector = std::is_invocable_r_v<int, const T &, const device &>;

constexpr bool matches_a_gpu(info::device_type type) {
  return type == info::device_type::gpu || type == info::device_type::automatic || type == info::device_type::all;
}

} // namespace detail

class device {
public:
  device() = default;
  template <detail::selector Selector> explicit device(const Selector &selector) {
    if constexpr (requires { Selector::stands_in_for; }) detail::dagscope_sycl_note_stand_in(Selector::stands_in_for);
    int best = -1;
    for (uint32_t index = 0, count = detail::dagscope_sycl_device_count(); index < count; ++index) {
      const int score = selector(device(index));
      if (score > best) {
        best = score;
        state_ = index;
      }
    }
    if (best < 0) detail::fail(errc::runtime, "the selector gave every device a negative score, so none was chosen");
  }

  backend get_backend() const noexcept { return backend::ext_dagscope; }
  bool is_gpu() const { return true; }
  bool is_cpu() const { return false; }
  bool is_host() const { return false; }
  bool is_accelerator() const { return false; }
  bool has(aspect wanted) const { return detail::has_aspect(wanted); }
  bool has_extension(const std::string &) const { return false; }
  platform get_platform() const;

  template <class Descriptor> auto get_info() const { return detail::ask<Descriptor, detail::subject::device>(*this); }

  template <info::partition_property, class How> std::vector<device> create_sub_devices(const How &) const {
    detail::fail(errc::feature_not_supported, "a simulated device cannot be partitioned");
  }

  static std::vector<device> get_devices(info::device_type type = info::device_type::all) {
    std::vector<device> all(detail::matches_a_gpu(type) ? detail::dagscope_sycl_device_count() : 0);
    for (uint32_t index = 0; index < all.size(); ++index) all[index].state_ = index;
    return all;
  }

  bool operator==(const device &) const = default;

private:
  friend detail::inside;
  explicit device(uint32_t index) : state_(index) {}

  // Its place among the run's devices.
  uint32_t state_ = 0;
};

class platform {
public:
  platform() = default;
  template <detail::selector Selector> explicit platform(const Selector &selector) : platform(device(selector)) {}

  backend get_backend() const noexcept { return backend::ext_dagscope; }
  bool is_host() const { return false; }
  bool has(aspect wanted) const { return detail::has_aspect(wanted); }
  bool has_extension(const std::string &) const { return false; }

  std::vector<device> get_devices(info::device_type type = info::device_type::all) const {
    return std::vector<device>(detail::matches_a_gpu(type) ? 1 : 0, detail::inside::make<device>(state_));
  }

  template <class Descriptor> auto get_info() const {
    return detail::ask<Descriptor, detail::subject::platform>(*this);
  }

  static std::vector<platform> get_platforms() {
    std::vector<platform> all(detail::dagscope_sycl_device_count());
    for (uint32_t index = 0; index < all.size(); ++index) all[index].state_ = index;
    return all;
  }

  bool operator==(const platform &) const = default;

private:
  friend detail::inside;
  explicit platform(const device &only) : state_(detail::inside::state(only)) {}

  // Its device's place.
  uint32_t state_ = 0;
};

inline platform device::get_platform() const { return detail::inside::make<platform>(*this); }

// SYCL 1.2.1's selectors are classes, which the constants of SYCL 2020 are instances of.
class device_selector {
public:
  virtual ~device_selector() = default;
  virtual int operator()(const device &candidate) const = 0;
  device select_device() const { return device(*this); }
};

struct default_selector : device_selector {
  int operator()(const device &) const override { return 1; }
};
struct gpu_selector : default_selector {};

// Only GPUs are simulated. So that a program written on a machine with none still runs, these choose one, and say so.
struct cpu_selector : default_selector {
  static constexpr const char *stands_in_for = "a CPU";
};
struct host_selector : cpu_selector {};
struct accelerator_selector : default_selector {
  static constexpr const char *stands_in_for = "an accelerator";
};

inline const default_selector default_selector_v;
inline const gpu_selector gpu_selector_v;
inline const cpu_selector cpu_selector_v;
inline const accelerator_selector accelerator_selector_v;

inline auto aspect_selector(const std::vector<aspect> &wanted, const std::vector<aspect> &denied = {}) {
  return [=](const device &) {
    const bool suits = std::all_of(wanted.begin(), wanted.end(), detail::has_aspect) &&
                       std::none_of(denied.begin(), denied.end(), detail::has_aspect);
    return suits ? 1 : -1;
  };
}
template <aspect... Fixed, std::same_as<aspect>... Given> auto aspect_selector(Given... given) {
  return aspect_selector(std::vector<aspect>{Fixed..., given...});
}

template <aspect Aspect> struct any_device_has : std::bool_constant<detail::has_aspect(Aspect)> {};
template <aspect Aspect> struct all_devices_have : any_device_has<Aspect> {};
template <aspect Aspect> inline constexpr bool any_device_has_v = any_device_has<Aspect>::value;
template <aspect Aspect> inline constexpr bool all_devices_have_v = all_devices_have<Aspect>::value;

inline std::ostream &operator<<(std::ostream &out, backend which) {
  constexpr const char *names[] = {"ext_dagscope", "opencl", "ext_oneapi_level_zero", "ext_oneapi_cuda",
                                   "ext_oneapi_hip"};
  return out << names[static_cast<int>(which)];
}

} // namespace sycl
