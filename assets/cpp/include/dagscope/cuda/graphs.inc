// Graphs: capturing, building, listing, instantiating, updating and launching them.

typedef struct CUgraph_st *GPU(Graph_t);
typedef struct CUgraphNode_st *GPU(GraphNode_t);
typedef struct CUgraphExec_st *GPU(GraphExec_t);
struct GPU(GraphEdgeData);

enum GPU(StreamCaptureMode) : int {
  GPU(StreamCaptureModeGlobal),
  GPU(StreamCaptureModeThreadLocal),
  GPU(StreamCaptureModeRelaxed),
};
enum GPU(StreamCaptureStatus) : int {
  GPU(StreamCaptureStatusNone),
  GPU(StreamCaptureStatusActive),
  GPU(StreamCaptureStatusInvalidated),
};
enum GPU(GraphNodeType) : int {
  GPU(GraphNodeTypeKernel),
  GPU(GraphNodeTypeMemcpy),
  GPU(GraphNodeTypeMemset),
  GPU(GraphNodeTypeHost),
  GPU(GraphNodeTypeGraph),
  GPU(GraphNodeTypeEmpty),
  GPU(GraphNodeTypeWaitEvent),
  GPU(GraphNodeTypeEventRecord),
  GPU(GraphNodeTypeMemAlloc) = 10,
  GPU(GraphNodeTypeMemFree),
};
enum GPU(GraphExecUpdateResult) : int {
  GPU(GraphExecUpdateSuccess),
  GPU(GraphExecUpdateError),
  GPU(GraphExecUpdateErrorTopologyChanged),
  GPU(GraphExecUpdateErrorNodeTypeChanged),
  GPU(GraphExecUpdateErrorFunctionChanged),
  GPU(GraphExecUpdateErrorParametersChanged),
  GPU(GraphExecUpdateErrorNotSupported),
};
constexpr int GPU(GraphInstantiateFlagAutoFreeOnLaunch) = 1, GPU(GraphInstantiateFlagUseNodePriority) = 8;
constexpr int GPU(StreamAddCaptureDependencies) = 0, GPU(StreamSetCaptureDependencies) = 1;
constexpr int GPU(GraphDebugDotFlagsVerbose) = 1, GPU(GraphDebugDotFlagsKernelNodeParams) = 4;

// The runtime reads and writes these as lists of 32-bit words.
struct GPU(KernelNodeParams) {
  void *func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
};
struct GPU(MemsetParams) {
  void *dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
};
struct GPU(HostNodeParams) {
  GPU(HostFn_t) fn;
  void *userData;
};
struct GPU(MemAllocNodeParams) {
  GPU(MemPoolProps) poolProps;
  const void *accessDescs;
  size_t accessDescCount, bytesize;
  void *dptr;
};
struct GPU(GraphExecUpdateResultInfo) {
  GPU(GraphExecUpdateResult) result;
  GPU(GraphNode_t) errorNode, errorFromNode;
};

CALL(StreamBeginCapture)(GPU(Stream_t) stream, GPU(StreamCaptureMode) mode = GPU(StreamCaptureModeGlobal));
CALL(StreamEndCapture)(GPU(Stream_t) stream, GPU(Graph_t) * graph);
CALL(StreamIsCapturing)(GPU(Stream_t) stream, GPU(StreamCaptureStatus) * status);
CALL(StreamGetCaptureInfo)(GPU(Stream_t) stream, GPU(StreamCaptureStatus) * status, unsigned long long *id = nullptr,
                           GPU(Graph_t) *graph = nullptr, const GPU(GraphNode_t) **last = nullptr,
                           size_t *count = nullptr);
CALL(StreamUpdateCaptureDependencies)(GPU(Stream_t) stream, GPU(GraphNode_t) * nodes, size_t count, unsigned flags = 0);
CALL(ThreadExchangeStreamCaptureMode)(GPU(StreamCaptureMode) * mode);

// Every call that adds a node begins with the same four parameters.
#define DAGSCOPE_NEW_NODE GPU(GraphNode_t) * node, GPU(Graph_t) graph, const GPU(GraphNode_t) * after, size_t count
#define DAGSCOPE_EXEC_NODE GPU(GraphExec_t) exec, GPU(GraphNode_t) node
CALL(GraphCreate)(GPU(Graph_t) * graph, unsigned flags);
CALL(GraphClone)(GPU(Graph_t) * clone, GPU(Graph_t) graph);
CALL(GraphDestroy)(GPU(Graph_t) graph);
CALL(GraphAddKernelNode)(DAGSCOPE_NEW_NODE, const GPU(KernelNodeParams) * launch);
CALL(GraphAddMemcpyNode)(DAGSCOPE_NEW_NODE, const GPU(Memcpy3DParms) * copy);
CALL(GraphAddMemcpyNode1D)(DAGSCOPE_NEW_NODE, void *to, const void *from, size_t bytes, GPU(MemcpyKind) kind);
CALL(GraphAddMemcpyNodeToSymbol)(DAGSCOPE_NEW_NODE, const void *symbol, const void *from, size_t bytes, size_t offset,
                                 GPU(MemcpyKind) kind);
CALL(GraphAddMemcpyNodeFromSymbol)(DAGSCOPE_NEW_NODE, void *to, const void *symbol, size_t bytes, size_t offset,
                                   GPU(MemcpyKind) kind);
CALL(GraphAddMemsetNode)(DAGSCOPE_NEW_NODE, const GPU(MemsetParams) * fill);
CALL(GraphAddHostNode)(DAGSCOPE_NEW_NODE, const GPU(HostNodeParams) * function);
CALL(GraphAddEmptyNode)(DAGSCOPE_NEW_NODE);
CALL(GraphAddChildGraphNode)(DAGSCOPE_NEW_NODE, GPU(Graph_t) child);
CALL(GraphAddEventRecordNode)(DAGSCOPE_NEW_NODE, GPU(Event_t) event);
CALL(GraphAddEventWaitNode)(DAGSCOPE_NEW_NODE, GPU(Event_t) event);
CALL(GraphAddMemAllocNode)(DAGSCOPE_NEW_NODE, GPU(MemAllocNodeParams) * allocation);
CALL(GraphAddMemFreeNode)(DAGSCOPE_NEW_NODE, void *pointer);
CALL(GraphDestroyNode)(GPU(GraphNode_t) node);
CALL(GraphAddDependencies)(GPU(Graph_t) graph, const GPU(GraphNode_t) * from, const GPU(GraphNode_t) * to,
                           size_t count);
CALL(GraphRemoveDependencies)(GPU(Graph_t) graph, const GPU(GraphNode_t) * from, const GPU(GraphNode_t) * to,
                              size_t count);

CALL(GraphGetNodes)(GPU(Graph_t) graph, GPU(GraphNode_t) * nodes, size_t *count);
CALL(GraphGetRootNodes)(GPU(Graph_t) graph, GPU(GraphNode_t) * nodes, size_t *count);
CALL(GraphGetEdges)(GPU(Graph_t) graph, GPU(GraphNode_t) * from, GPU(GraphNode_t) * to, size_t *count);
CALL(GraphNodeGetType)(GPU(GraphNode_t) node, GPU(GraphNodeType) * type);
CALL(GraphNodeGetDependencies)(GPU(GraphNode_t) node, GPU(GraphNode_t) * nodes, size_t *count);
CALL(GraphNodeGetDependentNodes)(GPU(GraphNode_t) node, GPU(GraphNode_t) * nodes, size_t *count);
CALL(GraphNodeFindInClone)(GPU(GraphNode_t) * found, GPU(GraphNode_t) original, GPU(Graph_t) clone);
CALL(GraphChildGraphNodeGetGraph)(GPU(GraphNode_t) node, GPU(Graph_t) * child);

CALL(GraphKernelNodeGetParams)(GPU(GraphNode_t) node, GPU(KernelNodeParams) * launch);
CALL(GraphMemcpyNodeGetParams)(GPU(GraphNode_t) node, GPU(Memcpy3DParms) * copy);
CALL(GraphMemsetNodeGetParams)(GPU(GraphNode_t) node, GPU(MemsetParams) * fill);
CALL(GraphHostNodeGetParams)(GPU(GraphNode_t) node, GPU(HostNodeParams) * function);
CALL(GraphKernelNodeSetParams)(GPU(GraphNode_t) node, const GPU(KernelNodeParams) * launch);
CALL(GraphMemcpyNodeSetParams)(GPU(GraphNode_t) node, const GPU(Memcpy3DParms) * copy);
CALL(GraphMemcpyNodeSetParams1D)(GPU(GraphNode_t) node, void *to, const void *from, size_t bytes, GPU(MemcpyKind) kind);
CALL(GraphMemsetNodeSetParams)(GPU(GraphNode_t) node, const GPU(MemsetParams) * fill);
CALL(GraphHostNodeSetParams)(GPU(GraphNode_t) node, const GPU(HostNodeParams) * function);

CALL(GraphInstantiate)(GPU(GraphExec_t) * exec, GPU(Graph_t) graph, unsigned flags = 0);
CALL(GraphInstantiateWithFlags)(GPU(GraphExec_t) * exec, GPU(Graph_t) graph, unsigned flags = 0);
CALL(GraphUpload)(GPU(GraphExec_t) exec, GPU(Stream_t) stream);
CALL(GraphLaunch)(GPU(GraphExec_t) exec, GPU(Stream_t) stream);
CALL(GraphExecDestroy)(GPU(GraphExec_t) exec);
CALL(GraphExecUpdate)(GPU(GraphExec_t) exec, GPU(Graph_t) graph, GPU(GraphExecUpdateResultInfo) * outcome);
CALL(GraphExecKernelNodeSetParams)(DAGSCOPE_EXEC_NODE, const GPU(KernelNodeParams) * launch);
CALL(GraphExecMemcpyNodeSetParams)(DAGSCOPE_EXEC_NODE, const GPU(Memcpy3DParms) * copy);
CALL(GraphExecMemcpyNodeSetParams1D)(DAGSCOPE_EXEC_NODE, void *to, const void *from, size_t bytes,
                                     GPU(MemcpyKind) kind);
CALL(GraphExecMemsetNodeSetParams)(DAGSCOPE_EXEC_NODE, const GPU(MemsetParams) * fill);
CALL(GraphExecHostNodeSetParams)(DAGSCOPE_EXEC_NODE, const GPU(HostNodeParams) * function);
CALL(GraphNodeSetEnabled)(DAGSCOPE_EXEC_NODE, unsigned enabled);
CALL(GraphNodeGetEnabled)(DAGSCOPE_EXEC_NODE, unsigned *enabled);

template <class T>
GPU(Error_t)
GPU(GraphAddMemcpyNodeToSymbol)(DAGSCOPE_NEW_NODE, const T &symbol, const void *from, size_t bytes, size_t offset,
                                GPU(MemcpyKind) kind) {
  return GPU(GraphAddMemcpyNodeToSymbol)(node, graph, after, count, (const void *)&symbol, from, bytes, offset, kind);
}
template <class T>
GPU(Error_t)
GPU(GraphAddMemcpyNodeFromSymbol)(DAGSCOPE_NEW_NODE, void *to, const T &symbol, size_t bytes, size_t offset,
                                  GPU(MemcpyKind) kind) {
  return GPU(GraphAddMemcpyNodeFromSymbol)(node, graph, after, count, to, (const void *)&symbol, bytes, offset, kind);
}
#undef DAGSCOPE_NEW_NODE
#undef DAGSCOPE_EXEC_NODE

// It gives the text, which is the caller's to free.
DAGSCOPE_CALL(DAGSCOPE_PREFIX "GraphDebugDotPrint")
GPU(Error_t) EITHER(__cuda_draw, __hip_draw)(GPU(Graph_t) graph, char **text);

inline GPU(Error_t) GPU(GraphDebugDotPrint)(GPU(Graph_t) graph, const char *path, unsigned) {
  char *text = nullptr;
  if (GPU(Error_t) status = EITHER(__cuda_draw, __hip_draw)(graph, &text)) return status;
  FILE *file = fopen(path, "w");
  if (file) {
    fputs(text, file);
    fclose(file);
  }
  free(text);
  return file ? GPU(Success) : GPU(ErrorOperatingSystem);
}

// The forms of CUDA 11, which are still HIP's.
inline GPU(Error_t)
    GPU(GraphInstantiate)(GPU(GraphExec_t) * exec, GPU(Graph_t) graph, GPU(GraphNode_t) *, char *, size_t) {
  return GPU(GraphInstantiate)(exec, graph, 0);
}
inline GPU(Error_t) GPU(GraphExecUpdate)(GPU(GraphExec_t) exec, GPU(Graph_t) graph, GPU(GraphNode_t) * at_fault,
                                         GPU(GraphExecUpdateResult) * result) {
  GPU(GraphExecUpdateResultInfo) outcome = {GPU(GraphExecUpdateError), nullptr, nullptr};
  GPU(Error_t) status = GPU(GraphExecUpdate)(exec, graph, &outcome);
  if (at_fault) *at_fault = outcome.errorNode;
  if (result) *result = outcome.result;
  return status;
}

// The forms of CUDA 13. Every edge is a plain dependency, so none has data.
inline GPU(Error_t) GPU(GraphAddDependencies)(GPU(Graph_t) graph, const GPU(GraphNode_t) * from,
                                              const GPU(GraphNode_t) * to, const GPU(GraphEdgeData) *, size_t count) {
  return GPU(GraphAddDependencies)(graph, from, to, count);
}
inline GPU(Error_t)
    GPU(GraphRemoveDependencies)(GPU(Graph_t) graph, const GPU(GraphNode_t) * from, const GPU(GraphNode_t) * to,
                                 const GPU(GraphEdgeData) *, size_t count) {
  return GPU(GraphRemoveDependencies)(graph, from, to, count);
}
inline GPU(Error_t) GPU(GraphGetEdges)(GPU(Graph_t) graph, GPU(GraphNode_t) * from, GPU(GraphNode_t) * to,
                                       GPU(GraphEdgeData) *, size_t *count) {
  return GPU(GraphGetEdges)(graph, from, to, count);
}
inline GPU(Error_t) GPU(GraphNodeGetDependencies)(GPU(GraphNode_t) node, GPU(GraphNode_t) * nodes, GPU(GraphEdgeData) *,
                                                  size_t *count) {
  return GPU(GraphNodeGetDependencies)(node, nodes, count);
}
inline GPU(Error_t) GPU(GraphNodeGetDependentNodes)(GPU(GraphNode_t) node, GPU(GraphNode_t) * nodes,
                                                    GPU(GraphEdgeData) *, size_t *count) {
  return GPU(GraphNodeGetDependentNodes)(node, nodes, count);
}
inline GPU(Error_t)
    GPU(StreamGetCaptureInfo)(GPU(Stream_t) stream, GPU(StreamCaptureStatus) * status, unsigned long long *id,
                              GPU(Graph_t) * graph, const GPU(GraphNode_t) * *last, const GPU(GraphEdgeData) **,
                              size_t *count) {
  return GPU(StreamGetCaptureInfo)(stream, status, id, graph, last, count);
}
inline GPU(Error_t) GPU(StreamUpdateCaptureDependencies)(GPU(Stream_t) stream, GPU(GraphNode_t) * nodes,
                                                         const GPU(GraphEdgeData) *, size_t count, unsigned flags) {
  return GPU(StreamUpdateCaptureDependencies)(stream, nodes, count, flags);
}
