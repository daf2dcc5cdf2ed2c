// expect errors: none
#include <cstdio>

#define SAY(call) (printf("%s: ", #call), puts(cudaGetErrorName(call)), cudaGetLastError())
#include <thread>

__global__ void nothing() {}
cudaStream_t a, b, independent;
cudaGraph_t graph;

template <typename Act> void during(const char *what, cudaStream_t stream, cudaStreamCaptureMode mode, Act act) {
  cudaStreamBeginCapture(stream, mode);
  nothing<<<1, 1, 0, stream>>>();
  printf("%s: %s", what, cudaGetErrorName(act()));
  cudaStreamCaptureStatus status;
  cudaStreamIsCapturing(stream, &status);
  printf(", status %d, %s", status, cudaGetErrorName(cudaStreamEndCapture(stream, &graph)));
  size_t nodes = 0;
  if (graph) cudaGraphGetNodes(graph, nullptr, &nodes);
  printf(", %d nodes\n", (int)nodes);
  cudaGetLastError();
}
#define IN(stream, mode, ...) during(#stream " " #mode " " #__VA_ARGS__, stream, cudaStreamCaptureMode##mode, [&] { return __VA_ARGS__; })
template <typename Act> cudaError_t elsewhere(Act act) {
  cudaError_t status;
  std::thread([&] { status = act(); }).join();
  return status;
}

int main() {
  char *device, *made, pageable[16] = {};
  cudaEvent_t early, event;
  cudaStreamCaptureStatus status;
  cudaStreamCaptureMode relaxed = cudaStreamCaptureModeRelaxed;
  cudaGraphExec_t exec;
  cudaGraph_t second;
  float ms;
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  cudaStreamCreateWithFlags(&independent, cudaStreamNonBlocking);
  cudaEventCreate(&early);
  cudaEventCreate(&event);
  cudaMalloc(&device, 256);
  cudaMemset(device, 0, 256);
  cudaEventRecord(early, b);
  nothing<<<1, 1>>>();
  cudaDeviceSynchronize();
  IN(a, Global, cudaMemsetAsync(device, 0, 16, a));
  cudaGraphInstantiate(&exec, graph, 0);
  IN(a, Global, cudaGraphLaunch(exec, a));
  IN(a, Global, cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
  IN(a, Global, cudaStreamQuery(a));
  IN(a, Global, cudaStreamSynchronize(b));
  IN(a, Global, cudaStreamQuery(b));
  IN(a, Relaxed, cudaStreamSynchronize(b));
  IN(a, Global, cudaDeviceSynchronize());
  IN(a, Relaxed, cudaDeviceSynchronize());
  IN(a, Global, cudaMemcpy(device, pageable, 16, cudaMemcpyDefault));
  IN(independent, Global, cudaMemcpy(device, pageable, 16, cudaMemcpyDefault));
  IN(a, Global, cudaMemset(device, 0, 16));
  IN(independent, Global, cudaMemset(device, 0, 16));
  IN(a, Global, cudaMemcpyAsync(device, pageable, 16, cudaMemcpyDefault, a));
  IN(a, Global, cudaMemcpyAsync(pageable, device, 16, cudaMemcpyDefault, a));
  IN(a, Global, cudaMemsetAsync(device, 0, 16, b));
  IN(a, Global, cudaStreamIsCapturing(0, &status));
  IN(a, Global, cudaStreamSynchronize(0));
  IN(a, Global, cudaEventRecord(event));
  IN(a, Global, cudaMallocHost(&made, 16));
  IN(a, Global, cudaMallocManaged(&made, 16));
  IN(a, Global, cudaFree(device));
  IN(a, Global, cudaFree(nullptr));
  IN(a, Relaxed, cudaMalloc(&made, 16));
  cudaFree(made);
  IN(a, ThreadLocal, cudaMalloc(&made, 16));
  IN(a, Global, elsewhere([&] { return cudaMalloc(&made, 16); }));
  IN(a, ThreadLocal, elsewhere([&] { return cudaMalloc(&made, 16); }));
  cudaFree(made);
  IN(a, Global, (cudaThreadExchangeStreamCaptureMode(&relaxed), cudaMalloc(&made, 16)));
  cudaThreadExchangeStreamCaptureMode(&relaxed);
  cudaFree(made);
  IN(a, Global, (cudaMallocAsync(&made, 16, a), cudaFreeAsync(made, a)));
  IN(a, Global, cudaFreeAsync(device, a));
  IN(a, Global, cudaStreamWaitEvent(a, early));
  IN(a, Global, cudaEventSynchronize(early));
  IN(a, Global, cudaEventQuery(early));
  IN(a, Global, (cudaEventRecord(event, a), cudaEventQuery(event)));
  IN(a, Global, (cudaEventRecord(event, a), cudaEventSynchronize(event)));
  IN(a, Global, (cudaEventRecord(event, a), cudaStreamWaitEvent(0, event)));
  IN(a, Global, (cudaEventRecord(event, a), cudaStreamWaitEvent(b, event)));
  SAY(cudaEventQuery(event));
  SAY(cudaEventSynchronize(event));
  SAY(cudaEventElapsedTime(&ms, early, event));
  SAY(cudaStreamWaitEvent(b, event));
  IN(a, Global, (cudaEventRecord(event, a), cudaStreamWaitEvent(b, event), cudaStreamEndCapture(b, &second)));
  IN(a, Global, cudaEventRecordWithFlags(event, a, cudaEventRecordExternal));
  IN(a, Global, cudaStreamWaitEvent(a, early, cudaEventWaitExternal));
  IN(a, Global, cudaStreamAddCallback(a, [](cudaStream_t, cudaError_t, void *) {}, nullptr, 0));
  IN(a, Global, (nothing<<<1, 2000, 0, a>>>(), cudaGetLastError()));
  IN(a, Global, (cudaStreamQuery(a), cudaMemsetAsync(device, 0, 16, a)));
  cudaStreamBeginCapture(b, cudaStreamCaptureModeGlobal);
  cudaEventRecord(event, b);
  IN(a, Global, cudaStreamWaitEvent(a, event));
  SAY(cudaStreamEndCapture(b, &second));
  IN(cudaStreamPerThread, Global, cudaSuccess);
  IN(a, Global, elsewhere([&] { return cudaStreamEndCapture(a, &second); }));
  cudaFree(device);
}
