"""Collectives of known sizes through PyTorch's NCCL, under mpirun on one node."""

import os
from pathlib import Path

import torch
import torch.distributed as ranks

rank, size = (int(os.environ[f"OMPI_COMM_WORLD_{name}"]) for name in ("RANK", "SIZE"))
ranks.init_process_group("nccl", f"file://{Path.cwd()}/meeting", rank=rank, world_size=size)
gradients = torch.ones(10_000_000, device="cuda")
shard = torch.ones(1_000_000, device="cuda")
whole = torch.empty(size * len(shard), device="cuda")
for _ in range(20):
    ranks.all_reduce(gradients)
    ranks.all_gather_into_tensor(whole, shard)
    ranks.all_to_all_single(torch.empty_like(gradients), gradients)
torch.cuda.synchronize()
ranks.destroy_process_group()
