// expect errors: none
#include <cstdio>

#define SAY(call) (printf("%s: ", #call), puts(cudaGetErrorName(call)), cudaGetLastError())

__global__ void slow(int *x) { for (int i = 0; i < 40; i++) __nanosleep(500000); if (x) *x += 1; }
cudaStream_t stream;
void CUDART_CB callback(cudaStream_t given, cudaError_t status, void *data) { printf("callback: %d %d %d\n", given == stream, status, *(int *)data); }
void CUDART_CB calls_cuda(void *) { void *p; printf("from a host function: %s\n", cudaGetErrorName(cudaMalloc(&p, 16))); }

int main() {
  int least, greatest, priority, *x;
  unsigned flags;
  cudaStream_t other;
  cudaEvent_t event, later;
  cudaDeviceGetStreamPriorityRange(&least, &greatest);
  cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100);
  cudaStreamGetPriority(stream, &priority);
  cudaStreamGetFlags(stream, &flags);
  printf("priorities %d to %d; got %d, flags %u\n", least, greatest, priority, flags);
  SAY(cudaStreamCreateWithFlags(&other, 8));
  SAY(cudaStreamCreate(nullptr));
  SAY(cudaStreamDestroy(0));
  SAY(cudaStreamDestroy(cudaStreamPerThread));
  SAY(cudaEventCreateWithFlags(&event, 64));
  SAY(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
  SAY(cudaEventRecord(nullptr));
  SAY(cudaEventSynchronize(nullptr));
  SAY(cudaEventDestroy(nullptr));
  SAY(cudaStreamWaitEvent(stream, nullptr));
  SAY(cudaLaunchHostFunc(stream, nullptr, nullptr));
  cudaEventCreate(&event);
  cudaEventCreate(&later);
  SAY(cudaEventSynchronize(event));
  SAY(cudaStreamWaitEvent(stream, event));
  SAY(cudaStreamWaitEvent(stream, event, 8));
  SAY(cudaEventElapsedTime(nullptr, event, later));

  cudaMallocHost(&x, sizeof *x);
  *x = 0;
  slow<<<1, 1, 0, stream>>>(x);
  cudaStreamAddCallback(stream, callback, x, 0);
  cudaLaunchHostFunc(stream, calls_cuda, nullptr);
  while (cudaStreamQuery(stream) == cudaErrorNotReady) {}
  printf("polled: %d\n", *x);

  cudaStreamCreate(&other);
  slow<<<1, 1, 0, other>>>(nullptr);
  SAY(cudaStreamQuery(0));
  SAY(cudaStreamQuery(cudaStreamPerThread));
  cudaEventRecord(event, other);
  SAY(cudaStreamDestroy(other));
  SAY(cudaEventQuery(event));
  cudaDeviceSynchronize();
  slow<<<1, 1, 0, cudaStreamLegacy>>>(x);
  SAY(cudaStreamQuery(cudaStreamPerThread));
  SAY(cudaStreamQuery(stream));
  slow<<<1, 1, 0, cudaStreamPerThread>>>(x);
  cudaEventRecord(later, cudaStreamPerThread);
  while (cudaEventQuery(later) == cudaErrorNotReady) {}
  float forwards, backwards;
  cudaEventElapsedTime(&forwards, event, later);
  cudaEventElapsedTime(&backwards, later, event);
  printf("%d, %d %d\n", *x, forwards > 0, backwards == -forwards);
  cudaFreeHost(x);
}
