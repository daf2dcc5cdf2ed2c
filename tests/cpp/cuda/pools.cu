// expect errors: none
#include <cstdio>
#include <initializer_list>

#define SAY(call) (printf("%s: ", #call), puts(cudaGetErrorName(call)), cudaGetLastError())

void show(const char *when, cudaMemPool_t pool) {
  printf("%s:", when);
  for (auto attribute : {cudaMemPoolAttrUsedMemCurrent, cudaMemPoolAttrUsedMemHigh, cudaMemPoolAttrReservedMemCurrent, cudaMemPoolAttrReservedMemHigh}) {
    unsigned long long bytes = 1;
    cudaMemPoolGetAttribute(pool, attribute, &bytes);
    printf(" %llu", bytes);
  }
  puts("");
}

int main() {
  cudaMemPool_t pool, current, own;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaDeviceGetMemPool(&current, 0);
  unsigned long long keep = 1;
  int reuse = 9;
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
  cudaMemPoolGetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &reuse);
  printf("same %d, keeps %llu, reuses %d\n", pool == current, keep, reuse);
  show("at first", pool);
  char *a, *b;
  cudaMallocAsync(&a, 1 << 20, stream);
  cudaMallocAsync(&b, 40 << 20, stream);
  show("two allocations", pool);
  cudaFreeAsync(b, stream);
  cudaFreeAsync(a, stream);
  cudaStreamSynchronize(stream);
  show("freed, and waited", pool);
  keep = ~0ull;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
  cudaMallocAsync(&a, 1 << 20, stream);
  cudaFreeAsync(a, stream);
  cudaStreamSynchronize(stream);
  show("with a threshold", pool);
  cudaMemPoolTrimTo(pool, 0);
  show("trimmed", pool);

  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  SAY(cudaMemPoolCreate(&own, &properties));
  SAY(cudaMallocFromPoolAsync(&a, 4096, own, stream));
  show("its own pool", own);
  cudaFreeAsync(a, stream);
  cudaStreamSynchronize(stream);
  SAY(cudaMemPoolDestroy(own));
  SAY(cudaMemPoolDestroy(pool));
}
