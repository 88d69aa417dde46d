"""Kills, full disks and broken GPUs: nothing finished is lost, and nothing hangs."""

import contextlib
import os
import random
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from helpers import BUILD, GPUGAP, ON_LOOPBACK, by, show, start

RUNS = 12
SWEEP = f"""workload = 'fft'
[parameters]
grid = [6, 4, 5]
device = 'cpu'
threads = 1
max_seconds = 0.01
[sweep]
seed = {list(range(1, RUNS + 1))}
"""
IDS = [f"cpu[seed={seed}]" for seed in range(1, RUNS + 1)]
KILLS = int(os.environ.get("GPUGAP_KILLS", 18))


def faulty_files(fault):
    library = BUILD / "faulty_files" / "libfaulty_files.so.1"
    return {"LD_PRELOAD": str(library), "FAULTY_FILES": fault}


def sweep_command(job):
    job.case.write_text(SWEEP)
    return [
        str(word) for word in (ON_LOOPBACK, "mpirun", "-n", 2, GPUGAP, "run", job.case, "--resume")
    ]


def stored(job):
    return by("id", show(job.output)) if job.output.exists() else {}


def ranks_of(launcher):
    lists = Path(f"/proc/{launcher.pid}/task").glob("*/children")
    return [int(pid) for each in lists for pid in each.read_text().split()]


def run_and_kill(job, how, draw):
    """Returns the ids that the job had announced as done before its last one."""
    env = os.environ | (faulty_files(f"kill {draw.randint(1, 7)}") if how == "saving" else {})
    with subprocess.Popen(
        sweep_command(job),
        cwd=job.folder,
        env=env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as launcher:
        said = ""
        if how != "saving":
            said = next((line for line in launcher.stderr if "setting up" in line), "")
            victims = ranks_of(launcher)
            time.sleep(draw.uniform(0, 0.15))
            for pid in [launcher.pid, *victims] if how == "job" else draw.sample(victims, 1):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        said += launcher.stderr.read()
        launcher.wait(timeout=30)
    return [line.split()[1].rstrip(":") for line in said.splitlines() if "checked" in line][:-1]


def test_after_any_kill_the_file_is_absent_or_whole_and_resumes(job, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_odls_base_sigkill_timeout", "0")
    monkeypatch.setenv("TMPDIR", str(job.folder))  # For what a killed launcher leaves.
    draw = random.Random(11)
    earlier, cut_short = {}, 0
    for kill in range(KILLS):
        announced = run_and_kill(job, ["rank", "job", "saving"][kill % 3], draw)
        runs = stored(job)
        assert list(runs) == IDS[: len(runs)]
        assert set(announced) <= set(runs)
        assert all(runs[key] == run for key, run in earlier.items())
        cut_short += len(runs) < RUNS
        earlier = runs
        if len(runs) > RUNS - 4 or kill == KILLS - 1:
            start(*sweep_command(job), cwd=job.folder)
            runs = stored(job)
            assert (list(runs), all(run["verified"] for run in runs.values())) == (IDS, True)
            assert all(runs[key] == run for key, run in earlier.items())
            assert [path.name for path in job.folder.glob("*.h5*")] == ["case.h5"]
            job.output.unlink()
            earlier = {}
    assert cut_short > KILLS / 2


@pytest.mark.parametrize("writes", [1, 2, 4])
def test_a_full_disk_ends_the_job_and_loses_only_the_run_in_hand(job, writes):
    env = faulty_files(f"full {writes}")
    said = start(*sweep_command(job), cwd=job.folder, env=env, status=1, timeout=30).stderr
    assert said.count("cannot write it: No space left on device") == 1
    assert list(stored(job)) == IDS[: writes - 1]
    start(*sweep_command(job), cwd=job.folder)
    assert list(stored(job)) == IDS


def test_a_file_system_without_locks_is_written_and_read(job):
    start(*sweep_command(job), cwd=job.folder, env=faulty_files("locks"))
    assert [run["id"] for run in show(job.output, env=faulty_files("locks"))] == IDS


def test_an_error_that_sticks_to_the_gpu_is_not_blamed_on_later_variants(job):
    text = "workload = 'fft'\n[parameters]\ngrid = [8, 8]\n"
    for name, device in ("first", "gpu"), ("second", "gpu"), ("cpu", "cpu"):
        text += f"[[variant]]\nname = '{name}'\ndevice = '{device}'\n"
    runs = job.run(text, fake={"FAKE_GPU_FAULT": "sticky"}, status=1)
    cause = r"synchronize failed: an illegal memory access was encountered \(doubles/\w+.cpp:\d+\)"
    assert re.fullmatch(cause, runs["first"]["reason"])
    assert "an earlier run left the GPU unusable" in runs["second"]["reason"]
    assert runs["cpu"]["verified"]
    assert job.run(text, "--resume", "--only", "second", fake={})["second"]["verified"]


@pytest.mark.skipif(
    not (BUILD / "libexec" / "gpugap" / "libgpugap_cuda.so").exists(), reason="built without CUDA"
)
def test_a_driver_that_is_too_old_is_named(job, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "old_driver"), prepend=":")
    job.run("workload = 'fft'\n[parameters]\ngrid = [8]", "--require-gpu", ranks=2, status=1)
    assert job.done.stderr.count("the driver supports CUDA 11.2, and gpugap was built for") == 1


@pytest.mark.parametrize(
    "names", ["MV2_COMM_WORLD_RANK MV2_COMM_WORLD_SIZE", "PMI_RANK PMI_SIZE MPI_LOCALNRANKS"]
)
def test_the_mpirun_of_another_mpi_is_named(job, names):
    if not shutil.which("ompi_info"):
        pytest.skip("these launchers are foreign only to Open MPI")
    job.case.write_text(SWEEP)
    told = dict(zip(names.split(), "033", strict=False))
    done = start(ON_LOOPBACK, GPUGAP, "run", job.case, env=told, cwd=job.folder, status=2)
    assert "mpirun started 3 unconnected copies" in done.stderr
    assert not job.output.exists()
