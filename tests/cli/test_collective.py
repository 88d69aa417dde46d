"""The collective workload, and the transports of fft and planewave."""

import json
import re

import pytest
from fixing import needs_two_cores
from helpers import BUILD, FAKE_NVML, INPUTS, by, compare, finding_ids, gpugap, needs_tracer

OPERATIONS = ["alltoall", "allreduce", "allgather", "halo"]
CUDA_AWARE = {
    "LD_PRELOAD": str(BUILD / "cuda_aware_mpi" / "libcuda_aware_mpi.so.1"),
    "FAKE_GPU_OPEN_TO_MPI": "1",
}


def case(rest="", **keys):
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    return f"workload = 'collective'\n[parameters]\n{lines}{rest}"


@pytest.fixture
def nccl(tmp_path):
    """Four fake GPUs, with the double of NCCL."""
    path = f"{BUILD / 'fake_nccl'}:{FAKE_NVML['LD_LIBRARY_PATH']}"
    return {"LD_LIBRARY_PATH": path, "FAKE_NCCL_FOLDER": str(tmp_path), "FAKE_GPUS": "4"}


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_every_operation_has_the_bandwidths_of_nccl_tests(job, ranks):
    runs = job.run(case(f"[sweep]\noperation = {OPERATIONS}", bytes=12000), ranks=ranks)
    others = (ranks - 1) / ranks
    result_bytes_and_bus_factor = {
        "alltoall": (12000, others),
        "allreduce": (12000, 2 * others),
        "allgather": (12000 * ranks, others),
        "halo": (12000, 1),
    }
    for operation, (size, factor) in result_bytes_and_bus_factor.items():
        run = runs[f"cpu[operation={operation}]"]
        details = run["details"]
        assert (run["verified"], run["ranks"], run["parameters"]["transport"]) == (
            True,
            ranks,
            "host",
        )
        assert details["call_latency_s"] == run["wall_s"]
        assert details["algorithm_gb_per_s"] == pytest.approx(size / run["wall_s"] / 1e9)
        bus = factor * size / run["wall_s"] / 1e9 if ranks > 1 else None
        assert details.get("bus_gb_per_s") == pytest.approx(bus)
        assert "wait" not in by("name", run["routines"])
    assert f"allgather among {ranks} rank" in job.done.stdout


def test_each_transport_delivers_on_three_gpus(job, nccl):
    sweep = f"[sweep]\noperation = {OPERATIONS}\ntransport = ['staged', 'nccl']"
    runs = job.run(
        case(sweep, bytes=1001, count=2, device="gpu"), "--no-remedies", ranks=3, fake=nccl
    )
    assert [run["verified"] for run in runs.values()] == [True] * 8
    by_nccl = runs["gpu[operation=allreduce,transport=nccl]"]
    assert by_nccl["details"]["libraries"] == ["NCCL 2.28.9"]
    assert by("name", by_nccl["routines"])["ncclAllReduce"]["calls"] == 2
    assert "limit" not in by_nccl["details"]
    assert "out and then in" in runs["gpu[operation=halo,transport=staged]"]["details"]["limit"]


@needs_tracer
def test_a_cuda_aware_mpi_gets_device_pointers_and_the_others_are_tried(job, nccl):
    runs = job.run(case(bytes="100 kB"), ranks=2, fake=nccl | CUDA_AWARE)
    assert runs["gpu"]["parameters"]["transport"] == "device"
    assert "stage_to_host" not in by("name", runs["gpu"]["routines"])
    tried = [run["parameters"]["transport"] for run in runs.values() if run["remedy_of"] == "gpu"]
    assert (tried, {run["verified"] for run in runs.values()}) == (["nccl", "staged"], {True})


def test_what_the_launch_lacks_is_skipped_with_the_reason(job, nccl, tmp_path):
    text = case("[sweep]\ntransport = ['device', 'nccl']", bytes=8, device="gpu")
    device, by_nccl = job.run(text, ranks=2, fake=nccl | {"FAKE_GPUS": "1"}).values()
    assert 'transport = "device" needs a CUDA-aware MPI' in device["reason"]
    assert by_nccl["reason"] == 'transport = "nccl" needs a GPU for each rank'
    alone = job.run(text, "--force", fake=nccl)["gpu[transport=device]"]
    assert alone["status"] == "skipped", "even one rank hands its pointers to MPI"
    (tmp_path / "libnccl.so.2").write_text("")
    broken = nccl | {"LD_LIBRARY_PATH": f"{tmp_path}:{nccl['LD_LIBRARY_PATH']}"}
    _, by_nccl = job.run(text, "--force", ranks=2, fake=broken).values()
    assert (by_nccl["status"], "NCCL 2.7 or later does not load" in by_nccl["reason"]) == (
        "skipped",
        True,
    )


def test_both_sides_have_a_rank_for_each_gpu_and_only_like_ranks_are_compared(job):
    for gpus, ranks in ("3", 3), ("1", 2):
        runs = job.run(case(bytes=8, remedies=False), "--force", ranks=4, fake={"FAKE_GPUS": gpus})
        assert [run["ranks"] for run in runs.values()] == [ranks] * 2
        planned = gpugap("run", job.case, "--dry-run", "--ranks=4", f"--gpus={gpus}").stdout
        assert [line.split()[2] for line in planned.splitlines()[3:5]] == [str(ranks)] * 2
    job.run(case("[sweep]\nranks = [1, 2]", bytes=8), "--force", ranks=2, fake={"FAKE_GPUS": "2"})
    pairs = [(each["baseline"], each["candidate"]) for each in compare(job.output)]
    assert pairs == [("cpu[ranks=1]", "gpu[ranks=1]"), ("cpu[ranks=2]", "gpu[ranks=2]")]


def test_a_byte_that_does_not_arrive_fails_the_run(job):
    text = case(f"[sweep]\noperation = {OPERATIONS}", bytes=64, device="gpu")
    runs = job.run(text, ranks=2, fake={"FAKE_GPU_FAULT": "last_byte"}, status=1)
    for run in runs.values():
        assert "did not arrive as they should" in run["reason"]
        assert "call_latency_s" not in run["details"]


def test_merging_is_measured_and_a_sweep_has_its_crossover(job):
    slow_copies = {"FAKE_GPU_FAULT": "slow_copies", "FAKE_GPUS": "2"}
    runs = job.run((INPUTS / "collective_halo.toml").read_text(), ranks=2, fake=slow_copies)
    remedy = by("id", runs["gpu"]["findings"])["small_calls"]["remedy"]
    assert (remedy["basis"], remedy["settings"]["merge"]) == ("measured", True)
    assert runs["gpu+merge=true"]["details"]["call_bytes"] == 20 * 6000
    text = (INPUTS / "collective_sizes.toml").read_text().replace(', "1 MB", "16 MB"', "")
    job.run(text, "--force", "--only=cpu", "--only=gpu_mpi", ranks=2, fake=slow_copies)
    assert "gpu_mpi does not beat the CPU at any size" in job.done.stdout
    gpugap("report", job.output, "-o", job.folder / "page.html")
    assert "allreduce among 2 ranks" in (job.folder / "page.html").read_text()


@needs_two_cores
def test_the_rank_with_the_slow_gpu_is_named(job):
    fake = {"FAKE_GPU_FAULT": "slow_copies", "FAKE_GPU_FAULTY": "1", "FAKE_GPUS": "2"}
    run = job.run(
        case(bytes="64 kB", device="gpu", threads=1), "--no-remedies", ranks=2, fake=fake
    )["gpu"]
    assert run["details"]["slow_ranks"] == [1]
    if not any("waited for a core" in remark for remark in run["remarks"]):
        assert finding_ids(run)[0] == "load_imbalance"
        assert run["findings"][0]["evidence"].startswith("Rank 1 on ")


def fails_only_the_first(job, text, fake, ranks):
    first, second = job.run(
        text + "[sweep]\nseed = [1, 2]", "--no-remedies", ranks=ranks, fake=fake, status=1
    ).values()
    assert second["verified"]
    return first["reason"]


def test_a_copy_that_fails_in_the_loop_ends_the_run_on_all_ranks(job):
    fake = {"FAKE_GPU_FAULT": "copy_throws", "FAKE_GPU_FAULTY": "1", "FAKE_GPUS": "3"}
    reason = fails_only_the_first(job, case(bytes=8, count=50, device="gpu"), fake, 3)
    assert reason.startswith("rank 1: copy failed: the fake GPU fell over")


@pytest.mark.parametrize(
    "text",
    [
        case(bytes=8, count=600, operation="allreduce", device="gpu", transport="nccl"),
        "workload = 'fft'\n[parameters]\ngrid = [8, 8, 8]\ndecomposition = 'pencil'\n"
        "device = 'gpu'\nexchange = 'nccl'\n",
    ],
    ids=["past its queue", "in two groups"],
)
def test_a_rank_that_fails_under_nccl_ends_the_run_on_all_ranks(job, nccl, text):
    fake = nccl | {"FAKE_NCCL_FAILING": "1", "FAKE_NCCL_CALLS": "9"}
    reason = fails_only_the_first(job, text, fake, 4)
    assert re.match(r"rank \d: nccl.* the fake NCCL fell over", reason)


def test_ranks_that_never_return_from_nccl_are_aborted(job, nccl):
    fake = nccl | {"FAKE_NCCL_FAILING": "1", "FAKE_NCCL_CALLS": "-1"}
    runs = job.run(case(bytes=8, transport="nccl"), ranks=2, fake=fake, status=1)
    assert "ncclCommInitRank failed" in job.done.stderr
    assert runs["cpu"]["verified"]


def test_grids_have_the_same_answer_by_every_exchange(job, nccl):
    ways = "[sweep]\ndevice = ['cpu', 'gpu']\nexchange = ['alltoall', 'shared', 'nccl']\n"
    ways += "[[variant]]\nname = 'each'"
    text = "workload = 'planewave'\n[parameters]\ngrid = [18, 16, 20]\nbands = 5\niterations = 1\n"
    runs = job.run(text + "on_host = ['v_h']\n" + ways.replace("'cpu', 'gpu'", "'cpu'"), ranks=3)
    assert [run["parameters"]["exchange"] for run in runs.values()] == [
        "alltoall",
        "shared",
        "alltoall",
    ]
    assert "shared_copies" in by("name", runs["each[device=cpu,exchange=shared]"]["routines"])
    energies = [run["details"]["energy_hartree"] for run in runs.values()]
    ways = ways.replace("'cpu', 'gpu'", "'gpu'").replace("'shared', ", "")
    runs = job.run(
        text + "on_host = ['v_h']\n" + ways, "--force", "--no-remedies", ranks=3, fake=nccl
    )
    assert "ncclSend and ncclRecv" in by("name", runs["each[device=gpu,exchange=nccl]"]["routines"])
    energies += [run["details"]["energy_hartree"] for run in runs.values()]
    assert max(energies) - min(energies) < 1e-10


def test_a_message_past_mpis_counts_is_refused(job):
    job.case.write_text(case(operation="allreduce", bytes="1 GiB", count=2, merge=True))
    assert (
        "case.toml:6: a message of 2147483648 bytes"
        in gpugap("run", job.case, "--dry-run", status=2).stderr
    )
