// Launching kernels without `<<<>>>`, their attributes, and occupancy.

enum GPU(FuncAttribute) : int {
  GPU(FuncAttributeMaxDynamicSharedMemorySize) = 8,
  GPU(FuncAttributePreferredSharedMemoryCarveout),
};
enum GPU(SharedCarveout) : int {
  GPU(SharedmemCarveoutDefault) = -1,
  GPU(SharedmemCarveoutMaxL1) = 0,
  GPU(SharedmemCarveoutMaxShared) = 100,
};
enum GPU(LaunchAttributeID) : int { GPU(LaunchAttributeIgnore), GPU(LaunchAttributeCooperative) = 2 };
constexpr int GPU(OccupancyDefault) = 0, GPU(OccupancyDisableCachingOverride) = 1;

// The runtime writes it as a list of 32-bit words.
struct GPU(FuncAttributes) {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
  int maxDynamicSharedSizeBytes, preferredShmemCarveout;
};
struct GPU(LaunchAttribute) {
  GPU(LaunchAttributeID) id;
  struct {
    int cooperative;
  } val;
};
struct GPU(LaunchConfig_t) {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  GPU(Stream_t) stream;
  GPU(LaunchAttribute) * attrs;
  unsigned numAttrs;
};

DAGSCOPE_CALL(DAGSCOPE_PREFIX "LaunchKernel")
GPU(Error_t)
EITHER(__cuda_launch, __hip_launch)(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                                    GPU(Stream_t) stream);
CALL(LaunchCooperativeKernel)(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0,
                              GPU(Stream_t) stream = nullptr);
CALL(FuncGetAttributes)(GPU(FuncAttributes) * attributes, const void *kernel);
CALL(FuncSetAttribute)(const void *kernel, GPU(FuncAttribute) attribute, int value);
CALL(FuncSetCacheConfig)(const void *kernel, EITHER(cudaFuncCache, hipFuncCache_t) preference);
CALL(FuncSetSharedMemConfig)(const void *kernel, GPU(SharedMemConfig) banks);
CALL(OccupancyMaxActiveBlocksPerMultiprocessor)(int *blocks, const void *kernel, int threads, size_t shared_bytes);
CALL(OccupancyMaxPotentialBlockSize)(int *blocks, int *threads, const void *kernel, size_t shared_bytes = 0,
                                     int most_threads = 0);

// The forms that take the kernel itself.
template <class T>
GPU(Error_t)
GPU(LaunchCooperativeKernel)(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0,
                             GPU(Stream_t) stream = nullptr) {
  return GPU(LaunchCooperativeKernel)((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}
template <class T> GPU(Error_t) GPU(FuncGetAttributes)(GPU(FuncAttributes) * attributes, T *kernel) {
  return GPU(FuncGetAttributes)(attributes, (const void *)kernel);
}
template <class T> GPU(Error_t) GPU(FuncSetAttribute)(T *kernel, GPU(FuncAttribute) attribute, int value) {
  return GPU(FuncSetAttribute)((const void *)kernel, attribute, value);
}
template <class T> GPU(Error_t) GPU(FuncSetCacheConfig)(T *kernel, EITHER(cudaFuncCache, hipFuncCache_t) preference) {
  return GPU(FuncSetCacheConfig)((const void *)kernel, preference);
}
template <class T> GPU(Error_t) GPU(FuncSetSharedMemConfig)(T *kernel, GPU(SharedMemConfig) banks) {
  return GPU(FuncSetSharedMemConfig)((const void *)kernel, banks);
}
template <class T>
GPU(Error_t)
GPU(OccupancyMaxActiveBlocksPerMultiprocessor)(int *blocks, T *kernel, int threads, size_t shared_bytes) {
  return GPU(OccupancyMaxActiveBlocksPerMultiprocessor)(blocks, (const void *)kernel, threads, shared_bytes);
}
template <class T>
GPU(Error_t)
GPU(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(int *blocks, T *kernel, int threads, size_t shared_bytes,
                                                        unsigned) {
  return GPU(OccupancyMaxActiveBlocksPerMultiprocessor)(blocks, (const void *)kernel, threads, shared_bytes);
}
template <class T>
GPU(Error_t)
GPU(OccupancyMaxPotentialBlockSize)(int *blocks, int *threads, T *kernel, size_t shared_bytes = 0,
                                    int most_threads = 0) {
  return GPU(OccupancyMaxPotentialBlockSize)(blocks, threads, (const void *)kernel, shared_bytes, most_threads);
}

// The shared memory comes from a function of the program's own, so this search cannot be the runtime's.
template <class Bytes, class T>
GPU(Error_t)
GPU(OccupancyMaxPotentialBlockSizeVariableSMem)(int *blocks, int *threads, T *kernel, Bytes shared_bytes,
                                                int most_threads = 0) {
  int device = 0, multiprocessors = 0, resident = 0;
  GPU(GetDevice)(&device);
  GPU(DeviceGetAttribute)(&multiprocessors,
                          EITHER(cudaDevAttrMultiProcessorCount, hipDeviceAttributeMultiprocessorCount), device);
  *blocks = *threads = 0;
  for (int size = most_threads ? most_threads : 1024; size > 0; size = (size - 1) / 32 * 32) {
    if (GPU(Error_t) status =
            GPU(OccupancyMaxActiveBlocksPerMultiprocessor)(&resident, kernel, size, shared_bytes(size)))
      return status;
    if (resident * multiprocessors * size > *blocks * *threads) {
      *blocks = resident * multiprocessors;
      *threads = size;
    }
  }
  return GPU(Success);
}

// Clang calls the last `hipLaunchKernel` that is not a template for `<<<>>>`, so the table adds only this one.
template <class T>
GPU(Error_t)
GPU(LaunchKernel)(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0,
                  GPU(Stream_t) stream = nullptr) {
  return EITHER(__cuda_launch, __hip_launch)((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}

template <class... Parameters, class... Arguments>
GPU(Error_t)
GPU(LaunchKernelEx)(const GPU(LaunchConfig_t) * launch, void (*kernel)(Parameters...), Arguments &&...arguments) {
  bool cooperative = false;
  for (unsigned i = 0; i < launch->numAttrs; i++)
    cooperative |= launch->attrs[i].id == GPU(LaunchAttributeCooperative) && launch->attrs[i].val.cooperative;
  return [&](Parameters... values) {
    void *pointers[] = {&values..., nullptr};
    dim3 grid = launch->gridDim, block = launch->blockDim;
    if (cooperative)
      return GPU(LaunchCooperativeKernel)(kernel, grid, block, pointers, launch->dynamicSmemBytes, launch->stream);
    return GPU(LaunchKernel)(kernel, grid, block, pointers, launch->dynamicSmemBytes, launch->stream);
  }(static_cast<Arguments &&>(arguments)...);
}
