// What the support library in lib/ asks of Dagscope. Programs have no need of it.
#pragma once

#include <stdint.h>

#define DAGSCOPE_SYSTEM_CALL(name) __attribute__((import_module("dagscope"), import_name(#name), nothrow)) name

extern "C" {

// Always zeroed, and never null: with no room left, the run ends.
void *DAGSCOPE_SYSTEM_CALL(dagscope_heap_allocate)(uint64_t bytes, uint32_t alignment);
void DAGSCOPE_SYSTEM_CALL(dagscope_heap_free)(void *block);
uint32_t DAGSCOPE_SYSTEM_CALL(dagscope_heap_size)(void *block);

// Stands for the line of the user's latest call.
uint32_t DAGSCOPE_SYSTEM_CALL(dagscope_place)();
// Unwinds to the nearest call that has a handler or a destructor to run, and returns from that call.
[[noreturn]] __attribute__((import_module("dagscope"), import_name("dagscope_throw"))) void dagscope_throw();
[[noreturn]] void DAGSCOPE_SYSTEM_CALL(dagscope_uncaught)(const char *type, const char *what, uint32_t place);
[[noreturn]] void DAGSCOPE_SYSTEM_CALL(dagscope_crash)(const char *message);
[[noreturn]] void DAGSCOPE_SYSTEM_CALL(dagscope_failed_assertion)(const char *expression);

// The running thread's own kibibyte, zeroed when the thread starts.
__attribute__((const)) void *DAGSCOPE_SYSTEM_CALL(dagscope_thread_state)();
uint32_t DAGSCOPE_SYSTEM_CALL(dagscope_thread_start)(void (*body)(void *), void *argument, uint32_t stack_bytes);
void DAGSCOPE_SYSTEM_CALL(dagscope_thread_join)(uint32_t thread);

// A mutex is a word that starts as 0. A condition variable is only an address.
void DAGSCOPE_SYSTEM_CALL(dagscope_mutex_lock)(uint32_t *mutex);
bool DAGSCOPE_SYSTEM_CALL(dagscope_mutex_try_lock)(uint32_t *mutex);
void DAGSCOPE_SYSTEM_CALL(dagscope_mutex_unlock)(uint32_t *mutex);
// The deadline is a reading of any clock, in nanoseconds, or UINT64_MAX for none. False if it came first.
bool DAGSCOPE_SYSTEM_CALL(dagscope_condition_wait)(void *condition, uint32_t *mutex, uint64_t deadline);
void DAGSCOPE_SYSTEM_CALL(dagscope_condition_notify)(void *condition, bool all);
// Orders this thread after those that have written the atomic there, and if it writes, before those that use it later.
void DAGSCOPE_SYSTEM_CALL(dagscope_use_atomic)(const volatile void *address, bool writes);
}
