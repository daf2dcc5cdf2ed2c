// The words that say where a function runs and where a variable lives.
#pragma once

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
// The tag becomes part of the variable's symbol, which is how Dagscope knows that each block needs its own.
#define __shared__ __attribute__((shared, abi_tag("shared")))
#define __grid_constant__

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
// These guide the allocation of registers, which is not simulated.
#define __launch_bounds__(...)
#define __maxnreg__(registers)

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

// The headers' own functions vanish into their callers, so that findings land on the user's lines.
#define DAGSCOPE_DEVICE __device__ __forceinline__
#define DAGSCOPE_BOTH __host__ __device__ __forceinline__
