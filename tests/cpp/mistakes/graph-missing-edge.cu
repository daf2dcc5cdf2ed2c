// expect errors: race
// expect report: any({f["line"], *f["related_lines"]} == {20, 21} for f in r["findings"])
__global__ void bump(int *x) { x[threadIdx.x]++; }

int main() {
  int *x;
  cudaStream_t a, b;
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaMalloc(&x, 256);
  cudaMemset(x, 0, 256);
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  cudaEventCreate(&event);
  cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
  cudaEventRecord(event, a);
  cudaStreamWaitEvent(b, event);
  // The fork comes before both, so nothing orders them.
  bump<<<1, 64, 0, a>>>(x);
  bump<<<1, 64, 0, b>>>(x);
  cudaEventRecord(event, b);
  cudaStreamWaitEvent(a, event);
  cudaStreamEndCapture(a, &graph);
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphLaunch(exec, a);
  cudaFree(x);
}
