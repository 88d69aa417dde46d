"""Inference on batches that are sent from ordinary host memory."""

import torch

torch.manual_seed(0)
batches = [torch.rand(4096, 4096).half() for _ in range(4)]
weights = torch.randn(4096, 4096, device="cuda", dtype=torch.half) / 64
score = torch.zeros((), device="cuda")
for step in range(700):
    score += torch.relu(batches[step % 4].cuda() @ weights).mean()
print(score.item())
