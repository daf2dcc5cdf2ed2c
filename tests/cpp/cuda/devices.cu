// expect errors: use_after_free
#include <cstdio>
#include <initializer_list>

#define SAY(call) (printf("%s: ", #call), puts(cudaGetErrorName(call)), cudaGetLastError())

__device__ int counter = 1;
__global__ void bump() { counter++; }
__device__ void *kept;
__global__ void allocate() { kept = malloc(16); }

int main() {
  int count, value;
  size_t limit;
  unsigned flags;
  cudaDeviceProp it;
  cudaGetDeviceCount(&count);
  cudaGetDeviceProperties(&it, 0);
  printf("%d device, %d.%d, %d multiprocessors, warps of %d\n", count, it.major, it.minor, it.multiProcessorCount, it.warpSize);
  printf("blocks of %d: %d %d %d; grids of %d %d %d\n", it.maxThreadsPerBlock, it.maxThreadsDim[0], it.maxThreadsDim[1], it.maxThreadsDim[2], it.maxGridSize[0], it.maxGridSize[1], it.maxGridSize[2]);
  printf("shared %d %d %d, constant %d, registers %d\n", (int)it.sharedMemPerBlock, (int)it.sharedMemPerBlockOptin, (int)it.sharedMemPerMultiprocessor, (int)it.totalConstMem, it.regsPerBlock);
  printf("resident %d %d, managed %d %d\n", it.maxThreadsPerMultiProcessor, it.maxBlocksPerMultiProcessor, it.managedMemory, it.concurrentManagedAccess);
  cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0);
  printf("%d\n", value);
  SAY(cudaGetDeviceProperties(&it, 1));
  SAY(cudaGetDeviceProperties(nullptr, 0));
  SAY(cudaGetDeviceCount(nullptr));
  SAY(cudaSetDevice(-1));
  SAY(cudaDeviceGetAttribute(&value, (cudaDeviceAttr)9999, 0));
  SAY(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 1));
  SAY(cudaDeviceCanAccessPeer(&value, 0, 0));
  printf("%d\n", value);
  SAY(cudaDeviceCanAccessPeer(&value, 0, 1));
  SAY(cudaDeviceEnablePeerAccess(0, 0));
  SAY(cudaDeviceEnablePeerAccess(1, 0));
  SAY(cudaDeviceDisablePeerAccess(0));
  SAY(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  SAY(cudaSetDeviceFlags(1024));
  cudaGetDeviceFlags(&flags);
  printf("flags %u\n", flags);
  for (cudaLimit which : {cudaLimitStackSize, cudaLimitMallocHeapSize}) {
    cudaDeviceGetLimit(&limit, which);
    printf("limit %d: %d\n", which, (int)limit);
  }
  SAY(cudaDeviceGetLimit(&limit, (cudaLimit)99));
  SAY(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
  allocate<<<1, 1>>>();
  cudaDeviceSynchronize();
  SAY(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize);
  printf("heap %d\n", (int)limit);

  size_t before, after, total;
  char *memory;
  cudaMemGetInfo(&before, &total);
  cudaMalloc(&memory, 64 << 20);
  cudaMemGetInfo(&after, &total);
  printf("took %d MiB\n", (int)((before - after) >> 20));
  bump<<<1, 1>>>();
  cudaSetDevice(7);
  cudaDeviceReset();
  SAY(cudaGetLastError());
  SAY(cudaMemset(memory, 0, 16));
  cudaMemcpyFromSymbol(&value, counter, sizeof value);
  cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize);
  printf("after a reset: counter %d, heap %d\n", value, (int)limit);
}
