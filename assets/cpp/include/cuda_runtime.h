// CUDA's runtime API: the shared table of calls, in CUDA's spelling.
#pragma once

#include <dagscope/cuda/common.h>

// Helpers that courses copy look for the real headers' guards.
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__

#define CUDART_VERSION 13000
#define CUDA_VERSION 13000
#define CUDARTAPI
#define CUDART_CB
#define cudaStreamDefault 0
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

#define DAGSCOPE_PREFIX "cuda"
#define DAGSCOPE_SPELL(name) cuda##name
#define DAGSCOPE_EITHER(cuda, hip) cuda
#include <dagscope/cuda/table.inc>

inline cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                    size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return __cuda_launch(kernel, grid, block, arguments, shared_bytes, stream);
}

#include <dagscope/cuda/default_stream.h>
