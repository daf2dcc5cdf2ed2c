// Devices: choosing, describing, limiting, pairing and resetting them.

#define DAGSCOPE_ATTRIBUTE_NAME(cuda, hip) EITHER(cudaDevAttr##cuda, hipDeviceAttribute##hip)
enum EITHER(cudaDeviceAttr, hipDeviceAttribute_t) : int {
  DAGSCOPE_ATTRIBUTE_NAME(MaxBlockDimX, MaxBlockDimX) = 2,
  DAGSCOPE_ATTRIBUTE_NAME(MaxBlockDimY, MaxBlockDimY),
  DAGSCOPE_ATTRIBUTE_NAME(MaxBlockDimZ, MaxBlockDimZ),
  DAGSCOPE_ATTRIBUTE_NAME(MaxGridDimX, MaxGridDimX),
  DAGSCOPE_ATTRIBUTE_NAME(MaxGridDimY, MaxGridDimY),
  DAGSCOPE_ATTRIBUTE_NAME(MaxGridDimZ, MaxGridDimZ),
#define DAGSCOPE_ATTRIBUTE(number, cuda, hip, type, field) DAGSCOPE_ATTRIBUTE_NAME(cuda, hip) = number,
#include "attribute_list.inc"
#undef DAGSCOPE_ATTRIBUTE
};
#undef DAGSCOPE_ATTRIBUTE_NAME

struct EITHER(cudaUUID_t, hipUUID) {
  char bytes[16];
};

struct EITHER(cudaDeviceProp, hipDeviceProp_t) {
  // The runtime fills in these first fields itself.
  char name[256];
  char gcnArchName[256];
  size_t totalGlobalMem;
  EITHER(cudaUUID_t, hipUUID) uuid;

  int maxThreadsDim[3], maxGridSize[3];
#define DAGSCOPE_ATTRIBUTE(number, cuda, hip, type, field) type field;
#include "attribute_list.inc"
#undef DAGSCOPE_ATTRIBUTE
  size_t maxSharedMemoryPerMultiProcessor;
  // There are no textures, so these are 0.
  int maxTexture2D[2], maxTexture3D[3], maxTexture1DLayered[2], maxTexture2DLayered[3];
  int clockInstructionRate, isLargeBar, asicRevision;
};

enum EITHER(cudaLimit, hipLimit_t) : int {
  GPU(LimitStackSize),
  GPU(LimitPrintfFifoSize),
  GPU(LimitMallocHeapSize),
  GPU(LimitDevRuntimeSyncDepth),
  GPU(LimitDevRuntimePendingLaunchCount),
  GPU(LimitMaxL2FetchGranularity),
  GPU(LimitPersistingL2CacheSize),
};
enum EITHER(cudaFuncCache, hipFuncCache_t) : int {
  GPU(FuncCachePreferNone),
  GPU(FuncCachePreferShared),
  GPU(FuncCachePreferL1),
  GPU(FuncCachePreferEqual),
};
enum GPU(SharedMemConfig) : int {
  GPU(SharedMemBankSizeDefault),
  GPU(SharedMemBankSizeFourByte),
  GPU(SharedMemBankSizeEightByte),
};
enum GPU(ComputeMode) : int {
  GPU(ComputeModeDefault),
  GPU(ComputeModeExclusive),
  GPU(ComputeModeProhibited),
  GPU(ComputeModeExclusiveProcess),
};
enum GPU(DeviceP2PAttr) : int {
  GPU(DevP2PAttrPerformanceRank) = 1,
  GPU(DevP2PAttrAccessSupported),
  GPU(DevP2PAttrNativeAtomicSupported),
};
constexpr int GPU(CpuDeviceId) = -1, GPU(InvalidDeviceId) = -2;
constexpr int GPU(DeviceScheduleAuto) = 0, GPU(DeviceScheduleSpin) = 1, GPU(DeviceScheduleYield) = 2;
constexpr int GPU(DeviceScheduleBlockingSync) = 4, GPU(DeviceBlockingSync) = 4, GPU(DeviceScheduleMask) = 7;
constexpr int GPU(DeviceMapHost) = 8, GPU(DeviceLmemResizeToMax) = 16;

CALL(GetDeviceCount)(int *count);
CALL(GetDevice)(int *device);
CALL(SetDevice)(int device);
CALL(ChooseDevice)(int *device, const EITHER(cudaDeviceProp, hipDeviceProp_t) * wanted);
CALL(DeviceSynchronize)();
CALL(ThreadSynchronize)();
CALL(DeviceReset)();
CALL(ThreadExit)();
CALL(SetDeviceFlags)(unsigned flags);
CALL(GetDeviceFlags)(unsigned *flags);
CALL(DeviceGetAttribute)(int *value, EITHER(cudaDeviceAttr, hipDeviceAttribute_t) attribute, int device);
CALL(DeviceGetPCIBusId)(char *text, int length, int device);
CALL(DeviceGetLimit)(size_t *value, EITHER(cudaLimit, hipLimit_t) limit);
CALL(DeviceSetLimit)(EITHER(cudaLimit, hipLimit_t) limit, size_t value);
CALL(DeviceGetCacheConfig)(EITHER(cudaFuncCache, hipFuncCache_t) * preference);
CALL(DeviceSetCacheConfig)(EITHER(cudaFuncCache, hipFuncCache_t) preference);
CALL(DeviceGetSharedMemConfig)(GPU(SharedMemConfig) * banks);
CALL(DeviceSetSharedMemConfig)(GPU(SharedMemConfig) banks);
CALL(DeviceCanAccessPeer)(int *can, int device, int peer);
CALL(DeviceEnablePeerAccess)(int peer, unsigned flags);
CALL(DeviceDisablePeerAccess)(int peer);
CALL(DeviceGetP2PAttribute)(int *value, GPU(DeviceP2PAttr) attribute, int device, int peer);
CALL(DriverGetVersion)(int *version);
CALL(RuntimeGetVersion)(int *version);
CALL(ProfilerStart)();
CALL(ProfilerStop)();

// It also gives the attributes, each at its number, so that only this header knows the rest of the layout.
DAGSCOPE_CALL(DAGSCOPE_PREFIX "GetDeviceProperties")
GPU(Error_t) EITHER(__cuda_describe, __hip_describe)(void *properties, int device, int (*attributes)[128]);

inline GPU(Error_t) GPU(GetDeviceProperties)(EITHER(cudaDeviceProp, hipDeviceProp_t) * properties, int device) {
  int attributes[128];
  EITHER(cudaDeviceProp, hipDeviceProp_t) found = {};
  GPU(Error_t) status = EITHER(__cuda_describe, __hip_describe)(properties ? &found : nullptr, device, &attributes);
  if (status != GPU(Success) || !properties) return status;
  for (int axis = 0; axis < 3; axis++) {
    found.maxThreadsDim[axis] = attributes[2 + axis];
    found.maxGridSize[axis] = attributes[5 + axis];
  }
#define DAGSCOPE_ATTRIBUTE(number, cuda, hip, type, field) found.field = attributes[number];
#include "attribute_list.inc"
#undef DAGSCOPE_ATTRIBUTE
  found.maxSharedMemoryPerMultiProcessor = found.sharedMemPerMultiprocessor;
  found.clockInstructionRate = found.clockRate;
  *properties = found;
  return status;
}
