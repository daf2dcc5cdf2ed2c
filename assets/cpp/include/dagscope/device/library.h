// The parts of the C and C++ libraries that a kernel may call.
#pragma once

#include "threads.h"

#include <assert.h>
#include <initializer_list>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// Dagscope knows these by name, and serves them itself.
extern "C" {
__device__ int printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
__device__ void *malloc(size_t bytes);
__device__ void free(void *block);
__device__ __attribute__((noreturn)) void abort();
__device__ __attribute__((noreturn)) void __assert_fail(const char *test, const char *file, int line, const char *in);
}

__device__ void *operator new(size_t bytes);
__device__ void *operator new[](size_t bytes);
__device__ void operator delete(void *block) noexcept;
__device__ void operator delete[](void *block) noexcept;
__device__ void operator delete(void *block, size_t bytes) noexcept;
__device__ void operator delete[](void *block, size_t bytes) noexcept;
DAGSCOPE_DEVICE void *operator new(size_t, void *place) noexcept { return place; }
DAGSCOPE_DEVICE void *operator new[](size_t, void *place) noexcept { return place; }
DAGSCOPE_DEVICE void operator delete(void *, void *) noexcept {}
DAGSCOPE_DEVICE void operator delete[](void *, void *) noexcept {}

static DAGSCOPE_DEVICE void *memcpy(void *to, const void *from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
static DAGSCOPE_DEVICE void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }
static DAGSCOPE_DEVICE clock_t clock() { return clock64(); }
DAGSCOPE_DEVICE void __trap() { __builtin_trap(); }

// `std` took its names before these overloads existed.
namespace std {
using ::abort, ::clock, ::free, ::malloc, ::memcpy, ::memset, ::printf;
} // namespace std
