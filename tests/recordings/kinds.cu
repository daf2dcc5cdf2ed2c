#include <cuda_runtime.h>
#include <cstdio>
namespace app { template <class T, int N> __global__ void scale(T* p) { p[threadIdx.x] *= N; } }
extern "C" __global__ void plain_c(float* p) { p[0] = 1; }
void on_host(void*) {}
int main() {
  float *d, *h, *t; cudaMalloc(&d, 4096); cudaMallocHost(&h, 4096);
  cudaStream_t s; cudaStreamCreate(&s); cudaEvent_t e, f; cudaEventCreate(&e); cudaEventCreate(&f); cudaEventRecord(f, s);
  cudaGraph_t g, child;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal); plain_c<<<1, 1, 0, s>>>(d); app::scale<float, 3><<<1, 8, 0, s>>>(d); cudaStreamEndCapture(s, &child);
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&t, 8192, s); cudaMemsetAsync(t, 0, 8192, s); cudaMemcpyAsync(d, h, 4096, cudaMemcpyHostToDevice, s);
  app::scale<float, 2><<<dim3(2, 3), dim3(8, 4, 2), 128, s>>>(d); cudaMemcpyAsync(t, d, 1024, cudaMemcpyDeviceToDevice, s);
  cudaMemcpy2DAsync(h, 64, d, 64, 32, 4, cudaMemcpyDeviceToHost, s);
  cudaLaunchHostFunc(s, on_host, 0); cudaEventRecordWithFlags(e, s, cudaEventRecordExternal); cudaStreamWaitEvent(s, f, cudaEventWaitExternal);
  cudaFreeAsync(t, s); cudaStreamEndCapture(s, &g);
  cudaGraphNode_t nodes[32], empty, sub, last, cond; size_t n = 32; cudaGraphGetNodes(g, nodes, &n);
  cudaGraphAddEmptyNode(&empty, g, nodes + 3, 1); cudaGraphAddChildGraphNode(&sub, g, &empty, 1, child); cudaGraphAddEmptyNode(&last, g, &sub, 1);
  cudaGraphDebugDotPrint(g, "kinds.dot", 0); cudaGraphDebugDotPrint(g, "kinds-verbose.dot", cudaGraphDebugDotFlagsVerbose);
  cudaGraphDebugDotPrint(g, "kinds-params.dot", cudaGraphDebugDotFlagsKernelNodeParams | cudaGraphDebugDotFlagsMemsetNodeParams);
  cudaGraphNodeParams p = {}; p.type = cudaGraphNodeTypeConditional; cudaGraphConditionalHandleCreate(&p.conditional.handle, child, 1, cudaGraphCondAssignDefault);
  p.conditional.type = cudaGraphCondTypeIf; p.conditional.size = 1; cudaGraphAddNode(&cond, child, nullptr, nullptr, 0, &p);
  if (p.conditional.phGraph_out) cudaGraphAddEmptyNode(&empty, p.conditional.phGraph_out[0], nullptr, 0);
  cudaGraphDebugDotPrint(child, "cond.dot", 0); cudaGraphDebugDotPrint(child, "cond-verbose.dot", 1);
  printf("%s\n", cudaGetErrorString(cudaGetLastError()));
}
