import sys, os, random, torch, torch.nn as nn, torch.nn.functional as F
model, variant, out = sys.argv[1:4]
MiB = 1 << 20
torch.manual_seed(0); random.seed(1)
torch.cuda.init()
opts = dict(p.split("=") for p in variant.split("+") if "=" in p)
if "cap" in opts:
    torch.cuda.set_per_process_memory_fraction(int(opts["cap"]) * MiB / torch.cuda.mem_get_info()[1])
def record():
    torch.cuda.memory._record_memory_history(max_entries=int(opts.get("max", 10**6)), stacks=opts.get("stacks", "python"))
def tick(step):
    if opts.get("late") == str(step):
        torch.cuda.reset_peak_memory_stats(); record()
    if opts.get("empty") == str(step): torch.cuda.empty_cache()
if "late" not in opts: record()

def cnn():
    net = nn.Sequential(nn.Conv2d(3, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU(), nn.Conv2d(64, 128, 3, stride=2), nn.ReLU(),
        nn.Conv2d(128, 256, 3, stride=2), nn.ReLU(), nn.AdaptiveAvgPool2d(4), nn.Flatten(), nn.Linear(4096, 1000)).cuda()
    optimizer = torch.optim.SGD(net.parameters(), lr=0.01, momentum=0.9)
    for step, side in enumerate([96, 160, 128, 192, 112, 208]):
        tick(step)
        images = torch.randn(24, 3, side, side, device="cuda")
        loss = net(images).square().mean()
        loss.backward()
        optimizer.step(); optimizer.zero_grad()

def lstm():
    embed, rnn, head = nn.Embedding(20000, 256).cuda(), nn.LSTM(256, 512, 2, batch_first=True).cuda(), nn.Linear(512, 20000).cuda()
    optimizer = torch.optim.AdamW([*embed.parameters(), *rnn.parameters(), *head.parameters()])
    for step, length in enumerate([30, 70, 45, 90, 60, 110]):
        tick(step)
        words = torch.randint(20000, (16, length), device="cuda")
        loss = F.cross_entropy(head(rnn(embed(words))[0]).flatten(0, 1), words.flatten())
        loss.backward()
        optimizer.step(); optimizer.zero_grad()

def decode():
    weights = [torch.randn(1024, 1024, device="cuda") for _ in range(4)]
    cache = [torch.zeros(32, 0, 1024, device="cuda") for _ in weights]
    for step in range(24):
        tick(step)
        x = torch.randn(32, random.choice([8, 16, 40]), 1024, device="cuda")
        for layer, weight in enumerate(weights):
            cache[layer] = torch.cat([cache[layer], x @ weight], 1)
            x = (x @ cache[layer].transpose(1, 2)).softmax(-1) @ cache[layer]

def streams():
    lanes, kept = [torch.cuda.Stream() for _ in range(3)], []
    for step in range(30):
        tick(step)
        with torch.cuda.stream(lanes[step % 3]):
            batch = torch.empty(random.randrange(MiB // 4, 90 * MiB), dtype=torch.uint8, device="cuda")
        torch.cuda.current_stream().wait_stream(lanes[step % 3])
        batch.record_stream(torch.cuda.current_stream())
        kept.append(batch[: random.randrange(1000, 6 * MiB)].clone())
        kept = kept[-8:]
        del batch
        scratch = torch.empty(random.randrange(MiB, 50 * MiB), dtype=torch.uint8, device="cuda") if step % 4 == 3 and not torch.cuda.synchronize() else None

def graphs():
    x = torch.randn(2048, 2048, device="cuda")
    (x @ x).relu()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = ((x @ x).relu() @ x).repeat(3, 1).sum(0)
    for step in range(4):
        tick(step)
        graph.replay()
        z = x.repeat(step + 1, 1) * 2
    globals().update(graph=graph, y=y)

def full():
    free = torch.cuda.mem_get_info()[0]
    big = torch.empty(int(free * 0.6), dtype=torch.uint8, device="cuda"); del big
    pin = torch.empty(30 * MiB, dtype=torch.uint8, device="cuda")
    torch.empty(int(free * 0.7), dtype=torch.uint8, device="cuda")

ended = "ok"
def dump(): torch.cuda.memory._dump_snapshot(out)
try:
    keep = globals()[model](); dump()
except torch.OutOfMemoryError:
    ended = "oom"; dump()
print(os.path.basename(out), os.environ.get("PYTORCH_CUDA_ALLOC_CONF", ""), torch.cuda.max_memory_reserved(), ended, sep="\t")
