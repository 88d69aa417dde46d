"""Energy, from counters that rise at a known rate."""

import os
import shutil
import subprocess
import threading
import time
from pathlib import Path

import pytest
from helpers import FAKE_NVML, GPUGAP, compare, gpugap, needs_tracer, show, start
from tuning import ALONE, tune

CASE = "workload = 'stream'\n[parameters]\nelements = 10000\nthreads = 1\n"
WATTS = FAKE_NVML | {"FAKE_NVML_WATTS": "300", "FAKE_GPUS": "2"}
A_SECOND = ["--set", "max_seconds=1", "--no-remedies"]
UNSHARE = [
    "unshare",
    *([] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]),
    "--mount",
]
has_own_counters = pytest.mark.skipif(
    any(
        os.access(path, os.R_OK)
        for path in ["/sys/cray/pm_counters/energy", "/sys/class/powercap/intel-rapl:0/energy_uj"]
    ),
    reason="this machine's own energy counters would be counted too",
)


@pytest.fixture
def with_rapl(tmp_path):
    """The words that start a command on a machine whose one socket draws 100 W."""
    if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system allows no namespaces")
    classes = tmp_path / "class"
    shutil.copytree(
        "/sys/class",
        classes,
        symlinks=True,
        ignore=lambda folder, names: [
            name for name in names if name == "powercap" or (Path(folder) / name).is_file()
        ],
    )
    zone = classes / "powercap" / "intel-rapl:0"
    zone.mkdir(parents=True)
    (zone / "name").write_text("package-0\n")
    done = threading.Event()

    def tick():
        (zone / "next").write_text(f"{int(100e6 * time.monotonic())}\n")
        (zone / "next").rename(zone / "energy_uj")

    def count():
        while not done.wait(0.01):
            tick()

    tick()
    counter = threading.Thread(target=count)
    counter.start()
    yield [*UNSHARE, "sh", "-c", 'mount --bind "$0" /sys/class && exec "$@"', classes]
    done.set()
    counter.join()


@has_own_counters
def test_a_gpu_alone_is_not_held_against_a_cpu(job):
    runs = job.run(CASE, *A_SECOND, ranks=2, fake=WATTS | {"FAKE_NVML_PROCESSES": "2"})
    details = runs["gpu"]["details"]
    assert details["mean_power_w"] == pytest.approx(600, rel=0.05)
    assert runs["gpu"]["energy_j"] == details["gpu_energy_j"]
    assert (details["energy_parts"], details["energy_window_s"] >= 1) == (["gpu"], True)
    assert runs["cpu"]["energy_j"] is None
    (verdict,) = compare(job.output)
    assert verdict["energy_ratio"] is None
    for words in "2 GPUs and not the host", "none was measured for cpu", "with other processes":
        assert words in verdict["energy_note"]
    assert ",energy," in gpugap("compare", job.output, "--format=csv").stdout
    assert job.run(CASE, "--force", fake=WATTS)["gpu"]["energy_j"] is None, "too short a window"


def test_two_ranks_count_their_socket_and_their_one_gpu_once(job, with_rapl):
    job.case.write_text(CASE + "ranks = 2")
    env = WATTS | {"FAKE_GPUS": "1", "FAKE_NVML_PROCESSES": "2", "SLURM_JOB_CPUS_PER_NODE": "1"}
    start(*with_rapl, *job.command(*A_SECOND, ranks=2, fake=env), env=env, cwd=job.folder)
    cpu, gpu = show(job.output)
    assert cpu["details"]["mean_power_w"] == pytest.approx(100, rel=0.2)
    assert gpu["details"]["mean_power_w"] == pytest.approx(400, rel=0.1)
    assert (gpu["details"]["energy_parts"], "gpu_was_shared" in gpu["details"]) == (
        ["cpu", "gpu"],
        False,
    )
    (verdict,) = compare(job.output)
    assert verdict["energy_ratio"] == pytest.approx(gpu["energy_j"] / cpu["energy_j"])
    assert ("only a part of a node" in verdict["energy_note"]) == (os.cpu_count() > 1)


@needs_tracer
def test_a_trace_counts_no_gpu_that_it_did_not_use(tmp_path, with_rapl):
    def traced(seconds):
        start(
            *with_rapl,
            GPUGAP,
            "trace",
            "-o",
            f"{seconds}.h5",
            "--",
            "sleep",
            seconds,
            cwd=tmp_path,
            env=WATTS,
        )
        return show(tmp_path / f"{seconds}.h5")[0]

    run = traced(1.2)
    assert run["energy_j"] == pytest.approx(100 * run["wall_s"], rel=0.2)
    assert "counting all CPU sockets" in " ".join(
        gpugap("show", tmp_path / "1.2.h5").stdout.split()
    )
    brief = traced(0.01)
    assert (brief["energy_j"] is None) == (brief["wall_s"] < 1)


@needs_tracer
@has_own_counters
def test_each_try_counts_the_gpus_that_are_visible_on_its_own_node(tmp_path):
    folder = tmp_path / "job"
    folder.mkdir()
    env = WATTS | {"FAKE_NVML_GPUS": "4", "CUDA_VISIBLE_DEVICES": "1,3"}
    words = ["--try=T=1.05,1.5", "--tries=1", *ALONE, "sleep", "{T}"]
    runs = tune(folder, *words, **env)
    assert len(runs) == 2
    for run in runs:
        assert run["energy_j"] == pytest.approx(600 * run["wall_s"], rel=0.1)
    assert "counting 2 GPUs" in gpugap("show", folder / "tune.h5").stdout
    on_a_login_node = env | {"SLURM_JOB_ID": "7"}
    assert (
        tune(folder, "--force", *ALONE, "sleep", "1.05", **on_a_login_node)[0]["energy_j"] is None
    )
