// What CUDA and HIP share whatever the spelling, and what Clang needs for `<<<>>>`.
#pragma once

// The vendors' headers bring these in, and many programs count on it.
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <dagscope/device/device.h>

#define DAGSCOPE_CALL(name) extern "C" __attribute__((import_module("dagscope"), import_name(name)))

struct CUstream_st;
struct CUevent_st;
enum hipError_t : int;

// Clang compiles both languages as HIP, so `kernel<<<...>>>(...)` becomes these two calls.
DAGSCOPE_CALL("__hipPushCallConfiguration")
int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0, CUstream_st *stream = nullptr);
DAGSCOPE_CALL("hipLaunchKernel")
hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0,
                           CUstream_st *stream = nullptr);

DAGSCOPE_CALL("use_per_thread_default_stream") int __dagscope_use_per_thread_default_stream();
