import torch

MIB = 1 << 20
torch.cuda.set_per_process_memory_fraction(1024 * MIB / torch.cuda.mem_get_info()[1])
torch.cuda.memory._record_memory_history(stacks="python")


def load_weights():
    return torch.zeros(200 * MIB, dtype=torch.uint8, device="cuda")


def forward(mib):
    return torch.zeros(mib * MIB, dtype=torch.uint8, device="cuda")


def keep_answer():
    return torch.zeros(16 * MIB, dtype=torch.uint8, device="cuda")


try:
    weights = load_weights()
    forward(400)
    answer = keep_answer()
    forward(500)
finally:
    torch.cuda.memory._dump_snapshot("serve.pickle")
