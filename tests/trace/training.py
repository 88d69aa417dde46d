"""Trains a small ResNet on images that the host prepares, and prints each phase's seconds."""

import collections
import sys
import time

import numpy as np
import torch
import torchvision

model = torchvision.models.resnet18(num_classes=10).cuda()
optimiser = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
random = np.random.default_rng(0)


def prepare():
    images = random.random((64, 3, 128, 128), dtype=np.float32)
    return np.tanh(images - images.mean()), random.integers(0, 10, 64)


def train(images, labels):
    optimiser.zero_grad()
    guesses = model(torch.from_numpy(images).cuda())
    loss = torch.nn.functional.cross_entropy(guesses, torch.from_numpy(labels).cuda())
    loss.backward()
    optimiser.step()
    return loss.item()


seconds = collections.Counter()
for _ in range(int(sys.argv[1])):
    start = time.perf_counter()
    batch = prepare()
    middle = time.perf_counter()
    train(*batch)
    seconds.update(prepare=middle - start, train=time.perf_counter() - middle)
for name, spent in seconds.items():
    print(name, spent)
