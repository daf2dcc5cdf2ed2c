// expect errors: none
#include <cstdio>

#define SAY(call) (printf("%s: ", #call), puts(cudaGetErrorName(call)), cudaGetLastError())

__global__ void fill(int *to, const int *from) { to[threadIdx.x] = *from + threadIdx.x; }

int main() {
  int *scratch, *seed, input = 1, output[4] = {};
  cudaStream_t stream, other;
  cudaEvent_t start, stop;
  cudaStreamCreate(&stream);
  cudaStreamCreate(&other);
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaMalloc(&seed, sizeof input);
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaEventRecordWithFlags(start, stream, cudaEventRecordExternal);
  cudaMallocAsync(&scratch, sizeof output, stream);
  cudaMemcpyAsync(seed, &input, sizeof input, cudaMemcpyHostToDevice, stream);
  fill<<<1, 4, 0, stream>>>(scratch, seed);
  cudaMemcpyAsync(output, scratch, sizeof output, cudaMemcpyDeviceToHost, stream);
  cudaFreeAsync(scratch, stream);
  cudaEventRecordWithFlags(stop, stream, cudaEventRecordExternal);
  SAY(cudaStreamEndCapture(stream, &graph));
  size_t nodes;
  cudaGraphGetNodes(graph, nullptr, &nodes);
  printf("%d nodes\n", (int)nodes);
  SAY(cudaGraphInstantiate(&exec, graph, 0));
  for (input = 10; input <= 30; input += 10) {
    // Launches of one graph never overlap, even in two streams.
    cudaGraphLaunch(exec, other);
    cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    float ms = 0;
    cudaEventElapsedTime(&ms, start, stop);
    printf("%d, took time: %d\n", output[3], ms > 0);
  }
  cudaGraphExecDestroy(exec);
  cudaGraphDestroy(graph);
  cudaFree(seed);
}
