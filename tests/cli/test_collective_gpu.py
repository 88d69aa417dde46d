"""Collectives and energy on a real GPU."""

import ctypes.util
import sys

import pytest
from helpers import GPUGAP, ON_LOOPBACK, by, gpugap, show, start
from test_collective import OPERATIONS, case
from test_gpu import pytestmark  # noqa: F401
from test_replay_messages import replayed, work_of
from test_trace_gpu import needs_pytorch
from tracing import SOURCES, Trace, compile_source

needs_nccl = pytest.mark.skipif(not ctypes.util.find_library("nccl"), reason="no NCCL")


def as_hosts(ranks):
    """NCCL lets ranks share a GPU if it takes them for hosts of their own."""
    script = 'NCCL_HOSTID=rank$OMPI_COMM_WORLD_RANK NCCL_SOCKET_IFNAME=lo exec "$@"'
    return [ON_LOOPBACK, "mpirun", "-n", ranks, "sh", "-c", script, "sh"]


def run_as_hosts(job, text, ranks, **options):
    job.case.write_text(text)
    words = ["run", job.case, "--force", "--no-remedies", "--set=max_seconds=0.05"]
    start(*as_hosts(ranks), GPUGAP, *words, cwd=job.folder, **options)
    return show(job.output)


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
@pytest.mark.parametrize("transport", ["staged", "device", pytest.param("nccl", marks=needs_nccl)])
def test_every_operation_delivers(job, transport, ranks):
    keys = {"bytes": 100_001, "count": 2, "dimensions": 2, "device": "gpu", "ranks": ranks}
    runs = run_as_hosts(
        job, case(f"[sweep]\noperation = {OPERATIONS}", transport=transport, **keys), ranks
    )
    if "CUDA-aware" in (runs[0]["reason"] or ""):
        pytest.skip("this MPI is not CUDA-aware")
    assert [run["verified"] for run in runs] == [True] * 4


@needs_nccl
def test_grids_by_nccl_and_by_shared_memory(job):
    text = "workload = 'fft'\n[parameters]\ngrid = [50, 3, 37]\ndevice = 'gpu'\nranks = 4\n"
    text += "exchange = 'nccl'\n[sweep]\ndecomposition = ['slab', 'pencil']"
    assert [run["verified"] for run in run_as_hosts(job, text, 4)] == [True] * 2
    text = "workload = 'planewave'\n[parameters]\ngrid = [24, 20, 25]\nbands = 9\nranks = 3\n"
    text += "iterations = 1\non_host = ['v_h']\n[sweep]\nexchange = ['alltoall', 'shared', 'nccl']"
    runs = by("id", run_as_hosts(job, text, 3))
    energies = [run["details"]["energy_hartree"] for run in runs.values()]
    assert (len(energies), max(energies) - min(energies) < 1e-10) == (6, True)
    for way, routine in ("shared", "shared_copies"), ("nccl", "ncclSend and ncclRecv"):
        assert by("name", runs[f"gpu[exchange={way}]"]["routines"])[routine]["gpu_s"] > 0


@needs_nccl
def test_a_rank_that_fails_leaves_no_kernel_of_nccl_waiting(job):
    shim = compile_source(job.folder, "failing_stream.c", "-shared", "-fPIC", "-ldl")
    keys = {"bytes": 8, "count": 300, "operation": "allreduce", "device": "gpu", "ranks": 2}
    text = case("[sweep]\ntransport = ['nccl', 'staged']", **keys)
    failed, later = run_as_hosts(job, text, 2, env={"LD_PRELOAD": str(shim)}, status=1)
    assert failed["reason"].startswith("rank 1: cudaStreamQuery failed")
    assert later["verified"]


@needs_pytorch
def test_pytorch_s_collectives_are_replayed(tmp_path):
    trace = Trace(tmp_path, sys.executable, SOURCES / "distributed.py", under=as_hosts(2))
    assert ("allreduce", 40_000_000, 2) in work_of(replayed(trace)[0])
    assert trace.shapes("ncclAllGather") == {"bytes_up_to=8388608 ranks=2": 20}


def test_energy_follows_the_power_that_the_gpu_reports(job):
    text = "workload = 'gemm'\n[parameters]\nm = 8192\nn = 8192\nk = 8192\ndevice = 'gpu'\n"
    run = job.run(text, "--no-remedies", "--set=max_seconds=2")["gpu"]
    limit_w = run["details"]["gpu_power_limit_w"]
    assert 0.3 * limit_w < run["details"]["gpu_energy_j"] / run["wall_s"] < 1.1 * limit_w
    trace = Trace(
        job.folder, GPUGAP, "run", job.case, "-o", "traced.h5", "--no-remedies", under=[ON_LOOPBACK]
    )
    assert 0.05 * limit_w < trace.run["details"]["gpu_energy_j"] / trace.run["wall_s"] < limit_w
    assert "1 GPU" in gpugap("show", trace.file).stdout
