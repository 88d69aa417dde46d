"""Calls cuSOLVER, cuSPARSE, NCCL and the run-time compiler, and then profiles itself."""

import torch
import torch.distributed

matrix = torch.rand(1024, 1024, dtype=torch.float64, device="cuda")
for _ in range(3):
    torch.linalg.eigh(matrix + matrix.T)
    (matrix > 0.9).double().to_sparse_csr() @ matrix
    torch.special.zeta(matrix + 2, matrix + 1)

store = torch.distributed.HashStore()
torch.distributed.init_process_group("nccl", store=store, rank=0, world_size=1)
torch.distributed.all_reduce(matrix)
torch.distributed.destroy_process_group()

with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
    matrix.cos()
    torch.cuda.synchronize()
print(sum("cos_kernel" in event.name for event in profile.events()))
