"""Healthy: training a transformer in bf16, with its loss read after every step."""

import torch

torch.manual_seed(0)
layer = torch.nn.TransformerEncoderLayer(2048, 16, 8192, batch_first=True)
model = torch.nn.TransformerEncoder(layer, 4).cuda()
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
tokens = torch.randn(32, 512, 2048, device="cuda")
for _ in range(50):
    optimizer.zero_grad()
    with torch.autocast("cuda", dtype=torch.bfloat16):
        loss = (model(tokens) - tokens).square().mean()
    loss.backward()
    optimizer.step()
    print(loss.item())
