// Stands in for the CUDA samples' header of this name, unless the program has its own.
#pragma once

#if __has_include_next(<helper_cuda.h>)
#include_next <helper_cuda.h>
#else
#include <cuda_runtime.h>
#include <helper_string.h>

#define checkCudaErrors(call) dagscope::exit_unless_zero((call), #call, __FILE__, __LINE__)
#define getLastCudaError(words) dagscope::exit_unless_zero(cudaGetLastError(), (words), __FILE__, __LINE__)
#ifndef EXIT_WAIVED
#define EXIT_WAIVED 2
#endif

namespace dagscope {
inline void exit_unless_zero(int status, const char *what, const char *file, int line) {
  if (status == 0) return;
  fprintf(stderr, "%s:%d: %s: %s\n", file, line, what, cudaGetErrorName(static_cast<cudaError_t>(status)));
  exit(EXIT_FAILURE);
}
} // namespace dagscope

inline int gpuGetMaxGflopsDeviceId() { return 0; }

inline int findCudaDevice(int count, const char **arguments) {
  int device = getCmdLineArgumentInt(count, arguments, "device");
  checkCudaErrors(cudaSetDevice(device));
  return device;
}

// Every simulated device calls itself Hopper.
inline int _ConvertSMVer2Cores(int, int) { return 128; }
#endif
