// expect errors: none
// expect no finding: failed_call
// expect output: 1001
// expect output: 2003
// expect output: 3006
// expect output: 2 lines name a kernel, and 1 an edge
#include <cstdio>

__global__ void add(int *x, int by) { *x += by; }

int main() {
  int *x, thousand = 1000;
  cudaMallocManaged(&x, sizeof *x);
  *x = 0;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaGraphExec_t exec = nullptr;
  for (int round = 1; round <= 3; round++) {
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    add<<<1, 1, 0, stream>>>(x, round);

    // A node that is added by hand, in the middle of the capture.
    cudaStreamCaptureStatus status;
    const cudaGraphNode_t *last;
    size_t count;
    cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &last, &count);
    void *arguments[] = {&x, &thousand};
    cudaKernelNodeParams launch = {(void *)add, 1, 1, 0, arguments};
    cudaGraphNode_t node;
    cudaGraphAddKernelNode(&node, graph, last, count, &launch);
    cudaStreamUpdateCaptureDependencies(stream, &node, 1, cudaStreamSetCaptureDependencies);
    cudaStreamEndCapture(stream, &graph);

    cudaGraphExecUpdateResult result;
    if (exec) cudaGraphExecUpdate(exec, graph, nullptr, &result);
    else cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0);
    cudaGraphDebugDotPrint(graph, "graph.dot", 0);
    cudaGraphDestroy(graph);
    cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    printf("%d\n", *x);
  }
  int kernels = 0, edges = 0;
  char line[200];
  for (FILE *file = fopen("graph.dot", "r"); fgets(line, sizeof line, file);) {
    kernels += strstr(line, "add") != nullptr;
    edges += strstr(line, "->") != nullptr;
  }
  printf("%d lines name a kernel, and %d an edge\n", kernels, edges);
  cudaFree(x);
}
