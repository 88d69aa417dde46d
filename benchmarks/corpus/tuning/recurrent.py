"""A small recurrent cell, stepped in Python, one sequence at a time."""

import sys

import torch

torch.manual_seed(0)
device = "cpu" if sys.argv[1:] == ["cpu"] else "cuda"
into = torch.randn(32, 64, device=device)
within = torch.randn(64, 64, device=device) / 8


def encode(sequence: torch.Tensor) -> torch.Tensor:
    state = torch.zeros(1, 64, device=device)
    for token in sequence:
        drive = token @ into + state @ within
        gate = torch.sigmoid(drive)
        state = gate * state + (1 - gate) * torch.tanh(drive)
    return state


total = sum(encode(torch.randn(200, 1, 32, device=device)).sum() for _ in range(140))
print(float(total))
