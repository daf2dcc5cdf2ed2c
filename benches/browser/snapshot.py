"""Writes a PyTorch memory snapshot of about EVENTS events, and prints the seconds that Python takes to read it back.

    python3 benches/browser/snapshot.py EVENTS PATH

It is shaped like a training run's: each step allocates 600 tensors under stacks of 30 frames, and then frees them.
"""

import pickle
import sys
import time

TENSORS = 600
MIB = 1 << 20


def stack(layer: int) -> list[dict[str, object]]:
    own = {"name": "forward", "filename": "model.py", "line": 10 + layer}
    return [own] + LIBRARY_FRAMES


def event(action: str, tensor: int, number: int) -> dict[str, object]:
    return {
        "action": action,
        "addr": 0x7F0000000000 + tensor * 32 * MIB,
        "size": (12 + 2 * (tensor % 10)) * MIB,
        "stream": 0,
        "time_us": 1_700_000_000_000_000 + 5 * number,
        "compile_context": "N/A",
        "user_metadata": "",
        "frames": STACKS[tensor],
    }


LIBRARY_FRAMES = [{"name": "_call_impl", "filename": "site-packages/torch/nn/module.py", "line": n} for n in range(29)]
STACKS = [stack(tensor % 150) for tensor in range(TENSORS)]

events, path = int(sys.argv[1]), sys.argv[2]
one_step = [("alloc", tensor) for tensor in range(TENSORS)]
one_step += [(action, tensor) for tensor in reversed(range(TENSORS)) for action in ("free_requested", "free_completed")]
calls = [("segment_alloc", tensor) for tensor in range(TENSORS)] + one_step * -(-events // len(one_step))
trace = [event(action, tensor, number) for number, (action, tensor) in enumerate(calls)]
segments = [{"device": 0, "address": e["addr"], "total_size": e["size"], "stream": 0, "blocks": []} for e in trace[:TENSORS]]
with open(path, "wb") as file:
    pickle.dump({"segments": segments, "device_traces": [trace], "allocator_settings": {}}, file)
del trace

started = time.process_time()
with open(path, "rb") as file:
    pickle.load(file)
print(time.process_time() - started)
