// The heap, output, chance, and the ways in which a program gives up.

#include "support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

namespace {

constexpr uint32_t usual_alignment = 16;

// So that a line appears with the statement that prints it, in order with what kernels print, and survives a crash.
__attribute__((constructor(101))) void unbuffer_output() { setvbuf(stdout, nullptr, _IONBF, 0); }

// The generator of Linux's C library, x[n] = x[n - 3] + x[n - 31], so that a program prints what it does in a course.
class Chance {
public:
  void seed(unsigned value) {
    int64_t word = static_cast<int32_t>(value ? value : 1);
    for (uint32_t &past : history) {
      past = static_cast<uint32_t>(word);
      word = (word * 16807 % modulus + modulus) % modulus;
    }
    position = short_lag;
    is_seeded = true;
    for (unsigned discarded = 0; discarded < 10 * long_lag; discarded++) step();
  }

  int next() {
    if (!is_seeded) seed(1);
    return static_cast<int>(step() >> 1);
  }

private:
  static constexpr unsigned short_lag = 3, long_lag = 31;
  static constexpr int64_t modulus = 2147483647;

  uint32_t step() {
    const uint32_t word = history[position] += history[(position + long_lag - short_lag) % long_lag];
    position = (position + 1) % long_lag;
    return word;
  }

  uint32_t history[long_lag];
  unsigned position;
  bool is_seeded;
};

Chance chance;

} // namespace

DAGSCOPE_REPLACEMENT void *malloc(size_t bytes) { return dagscope_heap_allocate(bytes, usual_alignment); }

DAGSCOPE_REPLACEMENT void *calloc(size_t count, size_t bytes) {
  return dagscope_heap_allocate(uint64_t{count} * bytes, usual_alignment);
}

DAGSCOPE_REPLACEMENT void *aligned_alloc(size_t alignment, size_t bytes) {
  return dagscope_heap_allocate(bytes, alignment);
}

DAGSCOPE_REPLACEMENT int posix_memalign(void **block, size_t alignment, size_t bytes) {
  if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0) return EINVAL;
  *block = dagscope_heap_allocate(bytes, alignment);
  return 0;
}

DAGSCOPE_REPLACEMENT void free(void *block) {
  if (block) dagscope_heap_free(block);
}

DAGSCOPE_REPLACEMENT size_t malloc_usable_size(void *block) { return block ? dagscope_heap_size(block) : 0; }

DAGSCOPE_REPLACEMENT void *realloc(void *block, size_t bytes) {
  void *moved = dagscope_heap_allocate(bytes, usual_alignment);
  if (block) {
    const size_t old_bytes = dagscope_heap_size(block);
    __builtin_memcpy(moved, block, old_bytes < bytes ? old_bytes : bytes);
    dagscope_heap_free(block);
  }
  return moved;
}

// The C library's names for its own use.
extern "C" void *__libc_malloc(size_t bytes) { return malloc(bytes); }
extern "C" void *__libc_calloc(size_t count, size_t bytes) { return calloc(count, bytes); }
extern "C" void __libc_free(void *block) { free(block); }

DAGSCOPE_REPLACEMENT void srand(unsigned seed) { chance.seed(seed); }
DAGSCOPE_REPLACEMENT void srandom(unsigned seed) { chance.seed(seed); }
DAGSCOPE_REPLACEMENT int rand() { return chance.next(); }
DAGSCOPE_REPLACEMENT long random() { return chance.next(); }

DAGSCOPE_REPLACEMENT void abort() { dagscope_crash("the program called `abort`"); }

DAGSCOPE_REPLACEMENT void __assert_fail(const char *expression, const char *, int, const char *) {
  dagscope_failed_assertion(expression);
}

// The C++ library was built without exceptions, so it calls this where it would throw.
[[noreturn]] void library_gives_up(const char *format, ...) asm("_ZNSt3__222__libcpp_verbose_abortEPKcz");

void library_gives_up(const char *format, ...) {
  char message[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  dagscope_crash(message);
}
