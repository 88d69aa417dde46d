"""Half-precision convolutions of large images, in PyTorch's default layout."""

import torch

torch.manual_seed(0)
filters = [torch.randn(64, 64, 3, 3, device="cuda", dtype=torch.half) / 24 for _ in range(4)]
images = torch.randn(8, 64, 512, 512, device="cuda", dtype=torch.half)
for _ in range(700):
    maps = images
    for weights in filters:
        maps = torch.nn.functional.conv2d(maps, weights, padding=1)
print(maps.float().mean().item())
