// With either macro, stream 0 is each thread's own default stream, in the whole program.
#pragma once

#include <dagscope/cuda/common.h>

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
[[maybe_unused]] static const int __dagscope_default_stream = __dagscope_use_per_thread_default_stream();
#endif
