"""`gpugap trace` on a real GPU."""

import importlib.util
import subprocess
import sys

import pytest
from helpers import ROOT, compare, finding_ids, gpugap, start
from test_gpu import pytestmark  # noqa: F401
from tracing import SOURCES, Trace, built

needs_pytorch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="no PyTorch")
THREADS = 128
KERNELS = ["first(float*, int)", "second(double*, int)", "third(float*, int, unsigned int*)"]


def test_counts_are_exact_and_windows_follow_a_drift(tmp_path):
    command = [built("launches"), 140_000, 600, "drift"]
    sampled = Trace(tmp_path, *command)
    full = Trace(tmp_path, *command, options=["--every-launch"], name="full")
    assert sampled.done.stdout == full.done.stdout
    assert sampled.done.stdout.split()[1] == "140000"
    assert sampled.run["device"] == "gpu"
    assert sampled.calls(*KERNELS, "rare(float*, int)") == [140_000] * 3 + [7]
    for name in [*KERNELS, "rare(float*, int)"]:
        row, truth = sampled.rows[name], full.rows[name]
        assert truth["details"]["timed_launches"] == truth["calls"]
        assert row["gpu_s"] == pytest.approx(truth["gpu_s"], rel=0.03)
    assert sampled.rows["kernel"]["details"]["timed_launches"] < 0.02 * 3 * 140_000
    assert sampled.rows[KERNELS[0]]["details"]["gpu_error_s"] > 0
    sampled.assert_one_timeline()


def test_only_short_kernels_are_launch_bound(tmp_path):
    short = Trace(tmp_path, built("launches"), 150_000, 10)
    assert finding_ids(short.run) == ["launch_bound"]
    long = Trace(tmp_path, built("launches"), 15_000, 15_000, name="long")
    assert finding_ids(long.run) == ["low_parallelism"]  # Each has one block.
    # The host only waits, and that time is the kernels'.
    for name in KERNELS:
        assert long.rows[name]["wall_s"] == pytest.approx(long.rows[name]["gpu_s"], rel=0.1)


def test_a_graph_counts_when_it_is_launched_and_not_when_it_is_captured(tmp_path):
    trace = Trace(tmp_path, built("launches"), 100, 9000, "graph")
    assert trace.done.stdout.split()[1] == "500"
    assert trace.calls("kernel", "cudaGraphLaunch") == [5, 5]
    assert trace.rows["cudaGraphLaunch"]["gpu_s"] > 500 * 20e-6
    assert "inside CUDA graphs" in trace.unseen()


def test_counters_give_known_operations_and_bytes(tmp_path):
    command = [built("launches"), 20, 1000, "stream"]
    trace = Trace(tmp_path, *command, options=["--metrics", "flops,bytes"])
    if "may not read them" in trace.unseen():
        assert trace.rows[KERNELS[0]]["gpu_s"] > 0
        pytest.skip("this user may not read hardware counters")
    assert trace.done.stdout == start(*command).stdout
    assert trace.calls(*KERNELS) == [20] * 3
    for name, each in zip(KERNELS, [2000, 1000, 1000], strict=True):
        flops = trace.rows[name]["details"]["flops_per_launch"]
        assert flops == pytest.approx(each * THREADS, rel=0.01)
    stream = trace.named("stream(")["details"]
    assert stream["flops_per_launch"] == pytest.approx(2 * 2**28, rel=0.01)
    assert stream["bytes_per_launch"] == pytest.approx(12 * 2**28, rel=0.05)
    assert stream["roof"] == "memory"
    assert stream["sectors_over_needed"] == pytest.approx(1, rel=0.05)
    assert stream["needed_bytes_per_launch"] == pytest.approx(12 * 2**28, rel=0.05)
    assert 0.5 < stream["roofline_share"] < 1
    assert "of roofline" in gpugap("show", trace.file).stdout

    options = ["--metrics", "flops", "--kernels", "^sec"]
    chosen = Trace(tmp_path, *command, options=options, name="chosen")
    read = [name for name, row in chosen.rows.items() if "counter_samples" in row["details"]]
    assert read == [KERNELS[1]]


def test_counters_see_tensor_cores(tmp_path):
    options = ["--metrics", "flops,bytes", "--kernels", "gemm"]
    trace = Trace(tmp_path, built("libraries"), "all", options=options)
    if "may not read them" in trace.unseen():
        pytest.skip("this user may not read hardware counters")
    product = trace.named(" in cublasDgemm")["details"]
    assert product["flops_per_launch"] == pytest.approx(2 * 2048 * 1024 * 2000, rel=0.03)
    assert product["roof"] == "compute"
    assert 0.5 < product["roofline_share"] < 1


def test_libraries_and_copies(tmp_path):
    trace = Trace(tmp_path, built("libraries"), "all")
    assert trace.shapes("cufftExecZ2Z") == {
        "grid=128x96x64 batch=1 transform=c2c precision=fp64": 9
    }
    assert trace.shapes("cublasDgemm") == {
        "m=2048 n=1024 k=2000 precision=fp64 transpose_a=true": 1000
    }
    assert trace.calls("fft", "blas") == [9, 1000]
    assert "kernel" not in trace.rows
    assert trace.rows["fft"]["gpu_s"] > 0
    assert trace.rows["blas"]["wall_s"] > 0.9 * trace.rows["blas"]["gpu_s"] > 0.05
    for name, calls in (
        ("cudaMemcpy device to pageable", 2),
        ("cudaMemcpyAsync pinned to device", 3),
    ):
        row = trace.rows[name]
        assert (row["calls"], row["details"]["bytes"]) == (calls, calls << 26)
        assert 1e9 < row["details"]["bytes"] / row["gpu_s"] < 1e12
    assert trace.calls("cudaMallocHost", "cudaDeviceSynchronize") == [1, 2]
    if "conv" in trace.rows:
        assert trace.shapes("cudnnConvolutionForward") == {
            "batch=8 channels_in=16 channels_out=24 image=32x40 filter=3x4 stride=2x2 padding=1x0 "
            "pass=forward layout=nchw precision=fp16 api=legacy algorithm=implicit_precomp_gemm "
            "tensor_cores=false": 4
        }
        gpugap("replay", trace.file, "-o", tmp_path / "case.toml")
        assert len(list(tmp_path.glob("case*.toml"))) == 3
    assert finding_ids(trace.run) in ([], ["startup"])
    trace.assert_one_timeline()


@pytest.mark.parametrize(
    ("mistake", "finding"),
    [
        ("replan", "planning_in_loop"),
        ("small", "small_calls"),
        ("pageable", "pageable_memory"),
        ("allocate", "allocation_in_loop"),
    ],
)
def test_a_mistake_is_found(tmp_path, mistake, finding):
    found = finding_ids(Trace(tmp_path, built("libraries"), mistake).run)
    assert finding in found
    assert set(found) <= {finding, "startup", "host_device_traffic"}


def test_cublas_s_other_names_and_batched_copies(tmp_path):
    if subprocess.run([built("libraries"), "newer"]).returncode == 77:
        pytest.skip("built with a CUDA before 13")
    trace = Trace(tmp_path, built("libraries"), "newer")
    assert trace.shapes("cublasDgemm") == {
        "m=30 n=20 k=10 precision=fp64": 1,
        "m=40 n=20 k=10 precision=fp64 transpose_a=true": 1,
    }
    assert trace.rows["cublasDswap"]["gpu_s"] > 0
    assert trace.rows["cudaMemcpyBatchAsync"]["details"]["bytes"] == 300
    assert "kernel" not in trace.rows


@pytest.mark.parametrize("microseconds", [20_000, 25])
def test_idle_time_is_charged_to_the_routine_left_on_the_host(tmp_path, microseconds):
    gpu = Trace(tmp_path, built("streams"), "serial", microseconds)
    assert gpu.run["gpu_busy_s"] == pytest.approx(50 * 0.02, rel=0.08)
    idle_s = {name: row["details"].get("gpu_idle_s") for name, row in gpu.children("host").items()}
    assert idle_s["left_on_host"] == pytest.approx(50 * 0.03, rel=0.2)
    assert idle_s.get("behind_the_gpu", 0) < 0.1
    assert gpu.unnamed_share() < 0.05
    (verdict,) = compare(Trace(tmp_path, built("streams"), "cpu", name="cpu").file, gpu.file)
    assert verdict["attribution"][0]["name"] == "left_on_host"


@pytest.mark.parametrize("options", [[], ["--every-launch"]])
def test_overlapping_streams_count_once(tmp_path, options):
    trace = Trace(tmp_path, built("streams"), "overlap", 60, options=options)
    longer_s = trace.rows["step(int)"]["gpu_s"]
    assert trace.rows["kernel"]["gpu_s"] > 1.4 * longer_s
    assert trace.run["gpu_busy_s"] == pytest.approx(longer_s, rel=0.05)
    assert (trace.run["details"]["gpu_busy_error_s"] == 0) == bool(options)
    launch = trace.rows["beside(int)"]["details"]
    assert (launch["grid"], launch["block"], launch["occupancy_limit"]) == ([66], [256], 1)
    assert launch["occupancy"] == pytest.approx(
        66 * 8 * trace.rows["step(int)"]["details"]["occupancy"]
    )


def test_a_first_launch_that_waits_for_the_queue_is_not_charged(tmp_path):
    trace = Trace(tmp_path, built("streams"), "late")
    assert trace.rows["late()"]["wall_s"] < 0.15
    assert trace.rows["step(int)"]["wall_s"] > 0.85


def test_looking_at_the_gpu_makes_no_gpu_run(tmp_path):
    trace = Trace(tmp_path, built("streams"), "look")
    assert (trace.run["device"], trace.run["gpus"]) == ("cpu", None)


@needs_pytorch
def test_nvidia_s_other_libraries_and_a_profiler_of_the_program_s_own(tmp_path):
    trace = Trace(
        tmp_path, sys.executable, SOURCES / "vendors.py", env={"NCCL_SOCKET_IFNAME": "lo"}
    )
    assert trace.done.stdout.split()[-1] == "1"
    assert "a profiler of its own" in trace.unseen()
    solver = trace.rows["cusolverDnXsyevd"]
    assert (solver["calls"], solver["kind"], solver["gpu_s"] > 0) == (3, "eigensolver", True)
    assert trace.rows["cusparseSpMM"]["gpu_s"] > 0
    assert trace.rows["ncclAllReduce"]["parent"] == "mpi"


@needs_pytorch
def test_a_training_loop(tmp_path):
    trace = Trace(tmp_path, sys.executable, SOURCES / "training.py", 100)
    trace.assert_near("host/prepare", trace.own_timers()["prepare"])
    assert trace.rows["host/prepare"]["details"]["gpu_idle_s"] > 0.7 * trace.own_timers()["prepare"]
    assert trace.run["details"]["startup_s"] > trace.rows["setup/Python's imports"]["wall_s"] / 2
    assert trace.unnamed_share() < 0.05


def test_ranks_share_a_gpu(tmp_path):
    trace = Trace(tmp_path, built("launches"), 1000, 100, ranks=2)
    assert (trace.run["ranks"], trace.run["gpus"]) == (2, 1)
    assert trace.calls(*KERNELS) == [1000] * 3


@needs_pytorch
def test_pytorch_shows_its_bias_pass_and_replays_as_its_layer(tmp_path):
    trace = Trace(tmp_path, sys.executable, ROOT / "tests" / "trace" / "convolution.py")
    (finding,) = [each for each in trace.run["findings"] if each["id"] == "unfused_bias"]
    assert "CUDAFunctor_add" in finding["routine"]
    kernels = [row for row in trace.rows.values() if row["parent"] == "kernel"]
    assert max(kernels, key=lambda row: row["gpu_s"])["name"] == finding["routine"]

    tomllib = pytest.importorskip("tomllib")
    case = tomllib.loads(gpugap("replay", trace.file).stdout)
    wanted = tomllib.loads((ROOT / "inputs" / "conv_few_channels.toml").read_text())["parameters"]
    assert case["parameters"] == {**wanted, "padding": [1, 1], "pass": "forward"}
    assert case["variant"][1] == {"name": "gpu", "device": "gpu", "precision": "fp16"}
    linear = tomllib.loads(gpugap("replay", trace.file, "--case", 2).stdout)["parameters"]
    assert linear == {"m": 2048, "n": 5012, "k": 3920, "transpose_a": True}
