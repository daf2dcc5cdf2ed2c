// expect errors: none
#include <cstdio>

#define SAY(call) (printf("%s: ", #call), puts(cudaGetErrorName(call)), cudaGetLastError())
#include <functional>

__global__ void slow() { for (int i = 0; i < 100; i++) __nanosleep(500000); }
__device__ int symbol[4];
cudaStream_t own, independent;
cudaEvent_t finished;

void ask(const char *call, std::function<void()> act) {
  printf("%-38s", call);
  for (cudaStream_t busy : {own, (cudaStream_t)0, independent}) {
    slow<<<1, 1, 0, busy>>>();
    cudaEventRecord(finished, busy);
    act();
    printf(" %-6s", cudaEventQuery(finished) == cudaSuccess ? "waits" : "-");
    cudaDeviceSynchronize();
  }
  puts("|");
}

int main() {
  const size_t size = 16 << 20;
  char *pageable = (char *)calloc(size, 1), *pinned, *device, *managed, *made[3];
  int n = 0;
  cudaMallocHost(&pinned, 4096);
  cudaMalloc(&device, size);
  cudaMallocManaged(&managed, 4096);
  cudaMemset(device, 0, size);
  cudaMemset(pinned, 0, 4096);
  cudaMemset(managed, 0, 4096);
  cudaMemcpyToSymbol(symbol, pageable, 16);
  cudaMemcpy(device, device + 1024, 1024, cudaMemcpyDefault);
  cudaStreamCreate(&own);
  cudaStreamCreateWithFlags(&independent, cudaStreamNonBlocking);
  cudaEventCreate(&finished);
  slow<<<1, 1>>>();
  cudaDeviceSynchronize();
  ask("Memset pinned", [&] { cudaMemset(pinned, 0, 1024); });
  ask("Memset managed", [&] { cudaMemset(managed, 0, 1024); });
  ask("MemsetAsync pinned", [&] { cudaMemsetAsync(pinned, 0, 1024, own); });
  ask("Memcpy pageable to pageable", [&] { cudaMemcpy(pageable, pageable + 1024, 1024, cudaMemcpyDefault); });
  ask("Memcpy pinned to pinned", [&] { cudaMemcpy(pinned, pinned + 1024, 1024, cudaMemcpyDefault); });
  ask("Memcpy device to managed", [&] { cudaMemcpy(managed, device, 1024, cudaMemcpyDefault); });
  ask("Memcpy managed to device", [&] { cudaMemcpy(device, managed, 1024, cudaMemcpyDefault); });
  ask("Memcpy managed to managed", [&] { cudaMemcpy(managed, managed + 1024, 1024, cudaMemcpyDefault); });
  ask("MemcpyAsync pageable to pageable", [&] { cudaMemcpyAsync(pageable, pageable + 1024, 1024, cudaMemcpyDefault, own); });
  ask("MemcpyAsync pinned to pinned", [&] { cudaMemcpyAsync(pinned, pinned + 1024, 1024, cudaMemcpyDefault, own); });
  ask("MemcpyAsync pageable to pinned", [&] { cudaMemcpyAsync(pinned, pageable, 1024, cudaMemcpyDefault, own); });
  ask("MemcpyAsync pageable to managed", [&] { cudaMemcpyAsync(managed, pageable, 1024, cudaMemcpyDefault, own); });
  ask("MemcpyAsync managed to pinned", [&] { cudaMemcpyAsync(pinned, managed, 1024, cudaMemcpyDefault, own); });
  ask("MemcpyAsync pageable to device, 64 KiB", [&] { cudaMemcpyAsync(device, pageable, 64 << 10, cudaMemcpyDefault, own); });
  ask("MemcpyAsync pageable to device, 256 KiB", [&] { cudaMemcpyAsync(device, pageable, 256 << 10, cudaMemcpyDefault, own); });
  ask("MemcpyAsync pageable to device, 1 MiB", [&] { cudaMemcpyAsync(device, pageable, 1 << 20, cudaMemcpyDefault, own); });
  ask("MemcpyAsync pageable to device, 2 MiB", [&] { cudaMemcpyAsync(device, pageable, 2 << 20, cudaMemcpyDefault, own); });
  ask("MemcpyAsync pageable to device, 4 MiB", [&] { cudaMemcpyAsync(device, pageable, 4 << 20, cudaMemcpyDefault, own); });
  ask("MemcpyToSymbol", [&] { cudaMemcpyToSymbol(symbol, pageable, 16); });
  ask("MemcpyPeer", [&] { cudaMemcpyPeer(device, 0, device + 1024, 0, 1024); });
  ask("MallocHost", [&] { cudaMallocHost(&made[n++ % 3], 1024); });
  for (char *it : made) cudaFreeHost(it);
  ask("MallocManaged", [&] { cudaMallocManaged(&made[n++ % 3], 1024); });
  ask("Free of managed memory", [&] { cudaFree(made[n++ % 3]); });
  for (char *&it : made) cudaMallocAsync(&it, 1024, own);
  cudaDeviceSynchronize();
  ask("Free of a pool's memory", [&] { cudaFree(made[n++ % 3]); });
  ask("HostRegister", [&] { cudaHostRegister(pageable + (1 + n++ % 3) * 65536, 4096, 0); });
  ask("HostUnregister", [&] { cudaHostUnregister(pageable + (1 + n++ % 3) * 65536); });
  ask("StreamSynchronize per thread", [&] { cudaStreamSynchronize(cudaStreamPerThread); });
  cudaFree(device);
  cudaFree(managed);
  cudaFreeHost(pinned);
  free(pageable);
}
