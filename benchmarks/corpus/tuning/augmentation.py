"""Training whose batches are augmented by NumPy in the training loop itself."""

import numpy as np
import torch

torch.manual_seed(0)
random = np.random.default_rng(0)
images = random.random((64, 3, 96, 96), dtype=np.float32)
model = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(3 * 96 * 96, 10)).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=1e-4)


def augment() -> torch.Tensor:
    noisy = [np.roll(image, 3, axis=2) + random.normal(0, 0.1, image.shape) for image in images]
    return torch.from_numpy(np.stack(noisy).astype(np.float32))


for _ in range(80):
    optimizer.zero_grad()
    loss = model(augment().cuda()).square().mean()
    loss.backward()
    optimizer.step()
print(loss.item())
