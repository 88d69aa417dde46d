"""A Python loop over the elements of a tensor on the GPU."""

import sys

import torch

torch.manual_seed(0)
scores = torch.rand(60000, device="cpu" if sys.argv[1:] == ["cpu"] else "cuda")
print(len([index for index in range(len(scores)) if scores[index] > 0.5]))
