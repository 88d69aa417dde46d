"""Wide linear layers in fp32, with PyTorch's default of no TF32 for products."""

import torch

torch.manual_seed(0)
layers = [torch.randn(4096, 4096, device="cuda") / 64 for _ in range(4)]
batch = torch.randn(8192, 4096, device="cuda")
for _ in range(130):
    hidden = batch
    for weights in layers:
        hidden = torch.relu(hidden @ weights)
print(hidden.mean().item())
