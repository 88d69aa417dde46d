"""On a real GPU."""

import shutil
import subprocess

import pytest
from helpers import BUILD, INPUTS, ON_LOOPBACK, by, compare, finding_ids, start

pytestmark = pytest.mark.skipif(
    not shutil.which("nvidia-smi")
    or subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode != 0,
    reason="no GPU",
)


def test_four_ranks_share_the_gpu_by_either_exchange(job):
    text = """workload = 'fft'
[parameters]
grid = [50, 3, 37]
batch = 2
device = 'gpu'
ranks = 4
[sweep]
exchange = ['alltoall', 'shared']
decomposition = ['slab', 'pencil']
transform = ['c2c', 'r2c']
"""
    runs = job.run(text, "--require-gpu", "--no-remedies", ranks=4)
    assert [run["verified"] for run in runs.values()] == [True] * 8
    assert {run["parameters"]["exchange"] for run in runs.values()} == {"alltoall", "shared"}


def test_planewave_has_the_energy_of_the_cpu(job):
    text = (INPUTS / "planewave_vdw.toml").read_text()
    sizes = ["grid=40x36x45", "smooth_grid=30x30x32", "bands=37", "gamma=false", "kpoints=2"]
    options = [word for size in sizes for word in ("--set", size)]
    runs = job.run(text, "--require-gpu", *options, ranks=2)
    energies = [run["details"]["energy_hartree"] for run in runs.values()]
    assert len(energies) >= 3
    libraries = {
        name: [each.split()[0] for each in run["details"]["libraries"]]
        for name, run in runs.items()
    }
    assert set(libraries["gpu"]) == {"cuFFT", "cuBLAS", "cuSOLVER"}
    assert set(libraries["gpu_host_xc"]) == {"cuFFT", "cuBLAS", "cuSOLVER", "FFTW"}
    assert not {"cufft", "cublas"} & set(runs["cpu"]["details"])
    assert max(energies) - min(energies) < 1e-9
    assert finding_ids(by("candidate", compare(job.output))["gpu_host_xc"])[0] == "host_fallback"


def test_a_run_too_large_for_the_device_is_refused(job):
    text = "workload = 'fft'\n[parameters]\ngrid = [4096, 4096, 4096]\ndevice = 'gpu'"
    assert "4.00 TiB of device memory" in job.run(text, status=1)["gpu"]["reason"]


def test_a_tuned_layer_gets_no_finding(job):
    text = (INPUTS / "conv_tensor_cores.toml").read_text()
    tuned = ["tensor_cores=true", "layout=nhwc", "api=graph", "algorithm=search", "streams=1"]
    options = [word for value in tuned for word in ("--set", value)]
    gpu = job.run(text, "--only", "gpu", *options)["gpu"]
    assert (gpu["details"]["tensor_cores_used"], gpu["findings"]) == (True, [])
    assert gpu["details"]["libraries"] == ["cuDNN " + gpu["details"]["cudnn"]]
    assert gpu["details"]["cudnn"].startswith("9.")


def test_the_legacy_calls_refuse_a_tensor_past_2_31(job):
    text = (INPUTS / "conv_few_channels.toml").read_text()
    runs = job.run(text, "--only", "gpu_fp16", "--set", "api=legacy", status=1)
    assert "2^31 elements or more" in runs["gpu_fp16"]["reason"]


def shipped(job, name, *options):
    text = (INPUTS / name).read_text()
    return job.run(text, "--require-gpu", "--force", "--set", "max_seconds=0.3", *options)


def test_new_pages_and_pageable_memory_slow_a_copy_from_the_device(job):
    runs = shipped(job, "reported/transfer_new_pages.toml", "--set", "bytes=100000003")
    assert all(run["verified"] for run in runs.values())
    findings = by("id", runs["gpu"]["findings"])
    assert findings["first_touch"]["remedy"]["basis"] == "measured"
    assert "host_fallback" not in findings
    assert {run["parameters"]["to"] for run in runs.values()} == {"heap", "registered", "pinned"}


def test_small_kernels_are_launch_bound(job):
    runs = shipped(job, "launch_small.toml", "--only", "gpu_synchronized")
    assert all(run["verified"] for run in runs.values())
    assert any(run["parameters"]["graph"] for run in runs.values())
    assert finding_ids(runs["gpu_synchronized"]) == ["launch_bound"]
    assert runs["gpu_synchronized"]["details"]["gpu_clock_mhz"] > 0


def test_without_cudnn_a_layer_fails_with_the_cause(tmp_path):
    for folder in "bin", "libexec":
        shutil.copytree(BUILD / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*cudnn*"))
    words = ["run", INPUTS / "conv_tensor_cores.toml", "--only", "gpu"]
    done = start(ON_LOOPBACK, tmp_path / "bin" / "gpugap", *words, cwd=tmp_path, status=1)
    assert "gpugap was built without cuDNN" in done.stdout
