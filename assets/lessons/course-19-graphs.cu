//! Graphs
//! Launching a tiny kernel takes the host longer than the GPU takes to run it. A graph launches many for the price of one.
//@ show program timeline
#include <cuda_runtime.h>
#include <cstdio>

__global__ void add(int *x) { *x += 1; }
__global__ void twice(int *x) { *x *= 2; }

int main() {
  int *x, result;
  cudaStream_t s;
  cudaGraph_t graph;
  cudaGraphExec_t step;
  cudaMalloc(&x, sizeof(int));
  cudaStreamCreate(&s);
  cudaMemsetAsync(x, 0, sizeof(int), s);
  /// From here on, the stream only writes its commands down.
  cudaStreamBeginCapture(
      s, cudaStreamCaptureModeGlobal);
  add<<<1, 1, 0, s>>>(x);
  twice<<<1, 1, 0, s>>>(x);
  /// The graph holds two kernels and the edge between them. Neither has run.
  cudaStreamEndCapture(s, &graph);
  cudaGraphInstantiate(&step, graph, 0);
  for (int round = 0; round < 2; round++) {
    /// One call submits the whole graph.
    cudaGraphLaunch(step, s);
  }
  cudaMemcpy(&result, x, sizeof result,
             cudaMemcpyDeviceToHost);
  /// Capturing ran nothing, and each launch ran both kernels.
  //@ predict output
  printf("%d\n", result);
  cudaGraphExecDestroy(step);
  cudaGraphDestroy(graph);
  cudaFree(x);
}
