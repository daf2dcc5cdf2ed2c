"""Prints the seconds that PyTorch takes for one of each of the benchmark's launches."""

import json
import statistics
import time

import torch

torch.backends.cuda.matmul.allow_tf32 = False


def each(rounds, launch):
    def trial():
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(rounds):
            launch()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / rounds

    trial()
    return statistics.median(trial() for _ in range(5))


def axpy(n, rounds):
    x, y = torch.ones(n, device="cuda"), torch.zeros(n, device="cuda")
    return each(rounds, lambda: y.add_(x, alpha=2.0))


def gemm(n, rounds):
    a, b, c = (torch.rand(n, n, device="cuda") * 2 - 1 for _ in range(3))
    return each(rounds, lambda: torch.mm(a, b, out=c))


print(json.dumps({"axpy": axpy(2**26, 2000), "tiny": axpy(64, 10_000), "gemm": gemm(4096, 50)}))
