import sys, time, torch
from torch.profiler import profile, ProfilerActivity as A
from torch._C._profiler import _ExperimentalConfig as X
kind, out = sys.argv[1:3]
x = torch.randn(4096, 4096, device="cuda"); host = torch.randn(2048, 2048); pinned = torch.randn(2048, 2048).pin_memory()
side = torch.cuda.Stream(); small = torch.randn(64, device="cuda")
def work():
    a = host.cuda()
    y = x @ x
    total = y.sum().item()
    with torch.cuda.stream(side):
        b = pinned.to("cuda", non_blocking=True)
        c = b * 2
    torch.cuda.current_stream().wait_stream(side)
    d = c + a
    time.sleep(0.003)
    y = x @ x
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        b = pinned.to("cuda", non_blocking=True)
    event = side.record_event(); event.synchronize()
    for _ in range(5): small.add_(1)
    graph.replay()
    e = d.cpu()
    torch.cuda.synchronize()
graph = torch.cuda.CUDAGraph(keep_graph=True); graph.enable_debug_mode()
(small * 2).relu().sum()
with torch.cuda.graph(graph): z = (small * 2).relu().sum()
work()
extra = dict(experimental_config=X(enable_cuda_sync_events=True)) if kind == "sync" else {}
with profile(activities=[A.CUDA] if kind == "cuda" else [A.CPU, A.CUDA], with_stack=kind == "stack", **extra) as p: work()
p.export_chrome_trace(out)
graph.debug_dump(out + ".dot")
