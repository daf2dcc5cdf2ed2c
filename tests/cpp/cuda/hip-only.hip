// expect errors: none
// expect message: `scale<int, 2>` was not launched, with `hipErrorInvalidConfiguration`
// expect output: hipErrorOutOfMemory: out of memory
// expect output: hipErrorInvalidConfiguration
// expect output: hipErrorInvalidHandle
// expect output: 42 14, gpu0 (simulated), warps of 64
//@ device gpu0 { like: h100, memory: 64 MiB, warp_size: 64 }
#include <hip/hip_runtime.h>

__constant__ int factor;
template <typename T, int By> __global__ void scale(T *x) { x[hipThreadIdx_x] *= By * factor; }

int main() {
  int *x, *host, three = 3, lanes;
  hipError_t status = hipMalloc(&x, 1 << 30);
  printf("%s: %s\n", hipGetErrorName(status), hipGetErrorString(status));
  hipMalloc(&x, 8 * sizeof(int));
  hipHostMalloc(&host, 8 * sizeof(int), hipHostMallocNonCoherent);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(scale<int, 2>), 1, 2048, 0, 0, x);
  puts(hipGetErrorName(hipGetLastError()));
  puts(hipGetErrorName(hipEventRecord(nullptr)));
  hipMemsetD32(x, 7, 8);
  hipMemsetD32(x + 7, 14, 1);
  hipMemcpyToSymbol(HIP_SYMBOL(factor), &three, sizeof three);
  hipLaunchKernelGGL((scale<int, 2>), dim3(1), dim3(4), 0, 0, x);
  hipMemcpyDtoH(host, x, 8 * sizeof(int));
  hipDeviceProp_t properties;
  hipGetDeviceProperties(&properties, 0);
  hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0);
  printf("%d %d, %s, warps of %d\n", host[3], host[7], properties.name, lanes);
  hipHostFree(host);
  hipFree(x);
}
