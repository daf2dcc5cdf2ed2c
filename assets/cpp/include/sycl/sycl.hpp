// SYCL 2020 on Dagscope's runtime. `docs/sycl.md` says what is here, and how it differs from other implementations.
#pragma once

#ifndef SYCL_LANGUAGE_VERSION
#define SYCL_LANGUAGE_VERSION 202012L
#endif
#define SYCL_IMPLEMENTATION_DAGSCOPE 1
#define SYCL_DEVICE_COPYABLE 1
#define SYCL_EXTERNAL

// Programs lean on other implementations to include these.
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <map>
#include <numeric>
#include <sstream>
#include <unordered_map>
#include <vector>

#include <sycl/ext/conveniences.hpp>
#include <sycl/kernel/stream.hpp>
#include <sycl/memory/host_accessor.hpp>
#include <sycl/memory/usm.hpp>
#include <sycl/numeric/integer.hpp>
#include <sycl/numeric/math.hpp>
#include <sycl/numeric/relational.hpp>
#include <sycl/numeric/vec.hpp>
#include <sycl/runtime/hash.hpp>
#include <sycl/runtime/unsupported.hpp>

namespace sycl {

using std::bit_cast;

} // namespace sycl
