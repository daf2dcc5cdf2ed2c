// NVTX's C++ ranges, which end with their scope.
#pragma once

#include <nvtx3/nvToolsExt.h>
#include <string>

namespace nvtx3 {

class scoped_range {
public:
  // Colours and the like may follow the name, and are not shown.
  template <typename... Rest> explicit scoped_range(const char *name, const Rest &...) { nvtxRangePushA(name); }
  template <typename... Rest>
  explicit scoped_range(const std::string &name, const Rest &...) : scoped_range(name.c_str()) {}
  scoped_range(const scoped_range &) = delete;
  scoped_range &operator=(const scoped_range &) = delete;
  ~scoped_range() { nvtxRangePop(); }
};

struct rgb {
  uint8_t red, green, blue;
};

template <typename... Rest> void mark(const char *name, const Rest &...) { nvtxMarkA(name); }
template <typename... Rest> void mark(const std::string &name, const Rest &...) { nvtxMarkA(name.c_str()); }

} // namespace nvtx3

#define NVTX3_FUNC_RANGE() const nvtx3::scoped_range nvtx3_function_range(__func__)
