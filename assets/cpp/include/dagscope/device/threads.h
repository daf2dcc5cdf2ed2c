// A thread's place in its launch, barriers, fences and time.
#pragma once

#include "core.h"
#include "vectors.h"

// Nothing defines these. Dagscope points them at the running thread's own.
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
extern const __device__ int warpSize;

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

DAGSCOPE_DEVICE void __syncthreads() { dagscope_barrier(0); }
DAGSCOPE_DEVICE int __syncthreads_count(int vote) { return static_cast<int>(dagscope_barrier(vote != 0)); }
DAGSCOPE_DEVICE int __syncthreads_or(int vote) { return dagscope_barrier(vote != 0) != 0; }
DAGSCOPE_DEVICE int __syncthreads_and(int vote) { return dagscope_barrier(vote == 0) == 0; }

DAGSCOPE_DEVICE void __threadfence_block() { dagscope_fence(DAGSCOPE_SCOPE_BLOCK); }
DAGSCOPE_DEVICE void __threadfence() { dagscope_fence(DAGSCOPE_SCOPE_DEVICE); }
DAGSCOPE_DEVICE void __threadfence_system() { dagscope_fence(DAGSCOPE_SCOPE_DEVICE); }

DAGSCOPE_DEVICE void __nanosleep(unsigned nanoseconds) { dagscope_device_sleep(nanoseconds); }

DAGSCOPE_DEVICE long long clock64() {
  long long cycles = 0;
  dagscope_device_clock(&cycles);
  return cycles;
}
DAGSCOPE_DEVICE long long wall_clock64() { return clock64(); }
