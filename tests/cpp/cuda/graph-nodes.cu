// expect errors: none
#include <cstdio>

#define SAY(call) (printf("%s: ", #call), puts(cudaGetErrorName(call)), cudaGetLastError())

__global__ void add(int *x, int by) { x[threadIdx.x] += by; }
__global__ void scale(int *x, int by) { x[threadIdx.x] *= by; }
void CUDART_CB show(void *data) { printf("the host node sees %d %d\n", ((int *)data)[0], ((int *)data)[7]); }

void list(const char *what, cudaGraph_t graph) {
  cudaGraphNode_t nodes[16];
  size_t count = 16, roots, edges;
  cudaGraphGetNodes(graph, nodes, &count);
  cudaGraphGetRootNodes(graph, nullptr, &roots);
  cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
  printf("%s: %d roots, %d edges, types", what, (int)roots, (int)edges);
  for (size_t i = 0; i < count; i++) {
    cudaGraphNodeType type;
    cudaGraphNodeGetType(nodes[i], &type);
    printf(" %d", type);
  }
  puts("");
}

int main() {
  int *x, *upper, *host, by = 3;
  cudaMalloc(&x, 32);
  cudaMallocHost(&host, 32);
  upper = x + 4;
  cudaGraph_t graph, child, clone;
  cudaGraphNode_t fill, left, right, joined, nested, copy, print, found;
  cudaGraphCreate(&graph, 0);
  cudaGraphCreate(&child, 0);
  cudaMemsetParams ones = {};
  ones.dst = x;
  ones.value = 1;
  ones.elementSize = 4;
  ones.width = 8;
  ones.height = 1;
  cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &ones);
  void *arguments[] = {&x, &by};
  cudaKernelNodeParams launch = {};
  launch.func = (void *)add;
  launch.gridDim = 1;
  launch.blockDim = 4;
  launch.kernelParams = arguments;
  cudaGraphAddKernelNode(&left, graph, &fill, 1, &launch);
  arguments[0] = &upper;
  by = 10;
  cudaGraphAddKernelNode(&right, graph, nullptr, 0, &launch);
  cudaGraphAddDependencies(graph, &fill, &right, nullptr, 1);
  cudaGraphNode_t both[] = {left, right};
  cudaGraphAddEmptyNode(&joined, graph, both, 2);
  cudaKernelNodeParams doubling = launch;
  int two = 2;
  void *doubled[] = {&x, &two};
  doubling.func = (void *)scale;
  doubling.blockDim = 8;
  doubling.kernelParams = doubled;
  cudaGraphAddKernelNode(&found, child, nullptr, 0, &doubling);
  cudaGraphAddChildGraphNode(&nested, graph, &joined, 1, child);
  cudaGraphAddMemcpyNode1D(&copy, graph, &nested, 1, host, x, 32, cudaMemcpyDeviceToHost);
  cudaHostNodeParams function = {show, host};
  cudaGraphAddHostNode(&print, graph, &copy, 1, &function);
  list("built", graph);
  cudaKernelNodeParams read;
  cudaGraphKernelNodeGetParams(left, &read);
  printf("left adds %d with %u threads: %d\n", *(int *)read.kernelParams[1], read.blockDim.x, read.func == (void *)add);

  cudaGraphExec_t exec;
  auto run = [&] { cudaGraphLaunch(exec, 0); cudaStreamSynchronize(0); };
  SAY(cudaGraphInstantiate(&exec, graph, 0));
  run();
  by = 20;
  SAY(cudaGraphKernelNodeSetParams(right, &launch));
  run();
  cudaGraphExecUpdateResultInfo outcome;
  SAY(cudaGraphExecUpdate(exec, graph, &outcome));
  run();
  by = 30;
  SAY(cudaGraphExecKernelNodeSetParams(exec, right, &launch));
  run();
  launch.func = (void *)scale;
  SAY(cudaGraphExecKernelNodeSetParams(exec, right, &launch));
  SAY(cudaGraphNodeSetEnabled(exec, left, 0));
  run();

  SAY(cudaGraphKernelNodeSetParams(fill, &launch));
  SAY(cudaGraphExecKernelNodeSetParams(exec, found, &launch));
  SAY(cudaGraphNodeSetEnabled(exec, print, 0));
  SAY(cudaGraphAddDependencies(graph, &fill, &right, nullptr, 1));
  SAY(cudaGraphAddDependencies(graph, &fill, &fill, nullptr, 1));
  SAY(cudaGraphRemoveDependencies(graph, &fill, &print, nullptr, 1));
  SAY(cudaGraphAddEmptyNode(&found, child, &fill, 1));
  SAY(cudaGraphAddEmptyNode(&found, graph, nullptr, 1));
  launch.blockDim = 2000;
  SAY(cudaGraphAddKernelNode(&found, graph, nullptr, 0, &launch));
  SAY(cudaGraphLaunch(nullptr, 0));
  SAY(cudaGraphDestroy(nullptr));
  cudaGraphClone(&clone, graph);
  SAY(cudaGraphNodeFindInClone(&found, print, clone));
  cudaGraphDestroyNode(found);
  list("clone", clone);
  SAY(cudaGraphExecUpdate(exec, clone, &outcome));
  printf("result %d\n", outcome.result);
  cudaGraphExec_t cyclic;
  SAY(cudaGraphAddDependencies(graph, &print, &fill, nullptr, 1));
  SAY(cudaGraphInstantiate(&cyclic, graph, 0));
  cudaGraphDestroy(graph);
  run();
  cudaGraphExecDestroy(exec);
  cudaFree(x);
  cudaFreeHost(host);
}
