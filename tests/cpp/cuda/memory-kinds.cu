// expect errors: none
#include <cstdio>

#define SAY(call) (printf("%s: ", #call), puts(cudaGetErrorName(call)), cudaGetLastError())

__device__ int counter = 5;
__constant__ float weights[3] = {1, 2, 3};
__managed__ int shared_total = 100;

__global__ void weigh(float *x) { x[threadIdx.x] *= weights[threadIdx.x % 3]; atomicAdd(&counter, 1); atomicAdd(&shared_total, 2); }

void describe(const char *what, const void *pointer) {
  cudaPointerAttributes it;
  cudaError_t status = cudaPointerGetAttributes(&it, pointer);
  printf("%s: %d, type %d, device %d, on device %d, on host %d\n", what, status, it.type, it.device, it.devicePointer == pointer, it.hostPointer == pointer);
}

int main() {
  float *device, *pinned, *managed, *mapped, *registered = (float *)malloc(4096), local[6] = {1, 1, 1, 1, 1, 1};
  cudaMalloc(&device, sizeof local);
  cudaHostAlloc(&pinned, sizeof local, cudaHostAllocMapped);
  cudaMallocManaged(&managed, 1 << 20);
  for (int i = 0; i < 6; i++) pinned[i] = managed[i] = registered[i] = i;
  cudaHostRegister(registered, 4096, cudaHostRegisterMapped);
  int *address;
  size_t bytes;
  cudaGetSymbolAddress((void **)&address, counter);
  cudaGetSymbolSize(&bytes, weights);
  printf("weights: %d bytes\n", (int)bytes);
  describe("device", device + 1);
  describe("pinned", pinned);
  describe("managed", managed);
  describe("registered", registered);
  describe("local", local);
  describe("symbol", address);
  describe("null", nullptr);

  float two = 20;
  cudaMemcpyToSymbol(weights, &two, sizeof two, sizeof two);
  cudaHostGetDevicePointer(&mapped, pinned, 0);
  weigh<<<1, 6>>>(mapped);
  cudaHostGetDevicePointer(&mapped, registered, 0);
  weigh<<<1, 6>>>(mapped);
  cudaMemLocation gpu{cudaMemLocationTypeDevice, 0}, cpu{cudaMemLocationTypeHost, 0};
  int value = 7;
  auto ask = [&](const char *what, cudaMemRangeAttribute attribute) {
    cudaMemRangeGetAttribute(&value, sizeof value, attribute, managed, 1 << 20);
    printf("%s: %d\n", what, value);
  };
  ask("read mostly", cudaMemRangeAttributeReadMostly);
  ask("preferred", cudaMemRangeAttributePreferredLocation);
  ask("accessed by", cudaMemRangeAttributeAccessedBy);
  ask("last prefetch", cudaMemRangeAttributeLastPrefetchLocation);
  cudaMemAdvise(managed, 1 << 20, cudaMemAdviseSetReadMostly, gpu);
  cudaMemAdvise(managed, 1 << 20, cudaMemAdviseSetPreferredLocation, cpu);
  cudaMemAdvise(managed, 1 << 20, cudaMemAdviseSetAccessedBy, gpu);
  cudaMemPrefetchAsync(managed, 1 << 20, gpu, 0);
  weigh<<<1, 6>>>(managed);
  cudaMemPrefetchAsync(managed, 1 << 20, cpu, 0);
  cudaDeviceSynchronize();
  ask("read mostly", cudaMemRangeAttributeReadMostly);
  ask("preferred", cudaMemRangeAttributePreferredLocation);
  ask("accessed by", cudaMemRangeAttributeAccessedBy);
  ask("last prefetch", cudaMemRangeAttributeLastPrefetchLocation);
  shared_total++;
  cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost);
  printf("%g %g %g, counter %d, total %d\n", pinned[4], registered[5], managed[1], value, shared_total);
  cudaMemcpyFromSymbol(&value, shared_total, sizeof value);
  printf("total %d\n", value);
  SAY(cudaHostUnregister(registered));
  describe("unregistered", registered);
  printf("%g\n", registered[4]);
  free(registered);
  cudaFree(device);
  cudaFree(managed);
  cudaFreeHost(pinned);
}
