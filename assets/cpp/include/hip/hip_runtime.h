// HIP's runtime API: the shared table of calls in HIP's spelling, and the calls that only HIP has.
#pragma once

#include <assert.h>
#include <dagscope/cuda/common.h>

#define HIP_VERSION_MAJOR 7
#define HIP_VERSION_MINOR 0
#define HIP_VERSION_PATCH 0
#define HIP_VERSION 70000000
#define HIP_SYMBOL(variable) variable
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipStreamDefault 0
#define hipStreamLegacy ((hipStream_t)1)
#define hipStreamPerThread ((hipStream_t)2)
#define hipLaunchKernelGGL(kernel, ...) DAGSCOPE_LAUNCH((kernel), __VA_ARGS__)
#define DAGSCOPE_LAUNCH(kernel, grid, block, shared_bytes, stream, ...)                                                \
  do {                                                                                                                 \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__);                                                \
  } while (0)

#define DAGSCOPE_PREFIX "hip"
#define DAGSCOPE_SPELL(name) hip##name
#define DAGSCOPE_EITHER(cuda, hip) hip
#include <dagscope/cuda/table.inc>

typedef int hipDevice_t;
typedef void *hipDeviceptr_t;

constexpr hipError_t hipErrorMemoryAllocation = hipErrorOutOfMemory;
constexpr hipError_t hipErrorInitializationError = hipErrorNotInitialized;
constexpr hipError_t hipErrorInvalidResourceHandle = hipErrorInvalidHandle;
constexpr int hipHostMallocDefault = 0, hipHostMallocPortable = 1, hipHostMallocMapped = 2;
constexpr int hipHostMallocWriteCombined = 4;
constexpr unsigned hipHostMallocNumaUser = 1U << 29, hipHostMallocCoherent = 1U << 30;
constexpr unsigned hipHostMallocNonCoherent = 1U << 31;

DAGSCOPE_CALL("hipInit") hipError_t hipInit(unsigned flags);
DAGSCOPE_CALL("hipDeviceGet") hipError_t hipDeviceGet(hipDevice_t *device, int number);
DAGSCOPE_CALL("hipDeviceGetName") hipError_t hipDeviceGetName(char *text, int length, hipDevice_t device);
DAGSCOPE_CALL("hipDeviceTotalMem") hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device);
DAGSCOPE_CALL("hipHostMalloc") hipError_t hipHostMalloc(void **pointer, size_t bytes, unsigned flags = 0);
DAGSCOPE_CALL("hipHostFree") hipError_t hipHostFree(void *pointer);
DAGSCOPE_CALL("hipMemcpyWithStream")
hipError_t hipMemcpyWithStream(void *to, const void *from, size_t bytes, hipMemcpyKind kind, hipStream_t stream);
DAGSCOPE_CALL("hipMemsetD16") hipError_t hipMemsetD16(void *pointer, unsigned short value, size_t count);
DAGSCOPE_CALL("hipMemsetD32") hipError_t hipMemsetD32(void *pointer, int value, size_t count);
DAGSCOPE_CALL("hipMemsetD32Async")
hipError_t hipMemsetD32Async(void *pointer, int value, size_t count, hipStream_t stream = nullptr);

template <class T> hipError_t hipHostMalloc(T **pointer, size_t bytes, unsigned flags = 0) {
  return hipHostMalloc((void **)pointer, bytes, flags);
}
inline hipError_t hipMemsetD8(void *pointer, unsigned char value, size_t bytes) {
  return hipMemset(pointer, value, bytes);
}
inline hipError_t hipMemcpyHtoD(void *to, const void *from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyHostToDevice);
}
inline hipError_t hipMemcpyDtoH(void *to, const void *from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyDeviceToHost);
}
inline hipError_t hipMemcpyDtoD(void *to, const void *from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyDeviceToDevice);
}
inline hipError_t hipMemcpyHtoDAsync(void *to, const void *from, size_t bytes, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyHostToDevice, stream);
}
inline hipError_t hipMemcpyDtoHAsync(void *to, const void *from, size_t bytes, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, stream);
}
inline hipError_t hipMemcpyDtoDAsync(void *to, const void *from, size_t bytes, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, stream);
}

#include <dagscope/cuda/default_stream.h>
