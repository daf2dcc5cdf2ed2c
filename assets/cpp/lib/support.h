// Shared by the support library, which replaces parts of the C and C++ libraries in every host module.
#pragma once

#include <dagscope/abi.h>

// The linker prefers it to the standard library's, and a program's own to it.
#define DAGSCOPE_REPLACEMENT extern "C" __attribute__((weak))

namespace dagscope {

constexpr unsigned most_keys = 128;

struct Exception;
struct Catch;
struct ThreadExit;

struct ThreadState {
  // The one that is unwinding the stack, and which clause it last matched.
  Exception *thrown;
  const void *selector;
  int uncaught;
  // Innermost first.
  Catch *catches;
  // Null on the main thread and in host tasks.
  void *handle;
  ThreadExit *exits;
  void *values[most_keys];
};

static_assert(sizeof(ThreadState) <= 1024);

inline ThreadState &thread_state() { return *static_cast<ThreadState *>(dagscope_thread_state()); }

// Reports the exception that is being handled. The first throw sets it, so a program without one does not link it.
inline void (*report_uncaught)(Exception *) = nullptr;

} // namespace dagscope
