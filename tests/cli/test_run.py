"""`gpugap run` on CPUs, and on the fake GPU for the paths that only a GPU variant takes."""

import os
import pty
import signal
import subprocess
import time

import h5py
import pytest
from helpers import GPUGAP, INPUTS, ON_LOOPBACK, by, compare, finding_ids, gpugap, show, start

FFT = "workload = 'fft'\n[parameters]\ngrid = [18, 10, 12]\n"
PLANEWAVE = """workload = 'planewave'
[parameters]
grid = [16, 15, 18]
smooth_grid = [12, 12, 15]
bands = 3
kpoints = 2
projectors = 4
functional = 'vdw'
"""
NO_GPU = {"FAKE_GPUS": "0"}


def variant(name, *lines):
    return "\n".join(["[[variant]]", f"name = '{name}'", *lines, ""])


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_fft_is_checked_and_its_routines_add_up(job, ranks):
    runs = job.run(
        FFT + "exchange = 'alltoall'\ndata = 'host'", "--no-remedies", ranks=ranks, fake={}
    )
    cpu, gpu = runs["cpu"], runs["gpu"]
    assert (cpu["verified"], cpu["ranks"], gpu["verified"], gpu["ranks"]) == (True, ranks, True, 1)
    spread = {"fft", "fft_yz", "fft_x", "pack", "wait", "exchange", "MPI_Alltoallv", "unpack"}
    assert set(by("name", cpu["routines"])) == ({"fft", "fft_xyz"} if ranks == 1 else spread)
    assert {"copy_to_device", "copy_to_host"} <= set(by("name", gpu["routines"]))
    for run in cpu, gpu:
        top = sum(routine["wall_s"] for routine in run["routines"] if routine["parent"] is None)
        assert 0 < top <= run["breakdown_s"]
    assert "baseline   cpu" in job.done.stdout


def test_planewave_energies_agree_across_ranks_pools_and_devices(job):
    text = PLANEWAVE + "".join(variant(f"cpu{n}", f"ranks = {n}") for n in (1, 2, 3, 4))
    text += variant("pools", "pools = 'auto'")
    text += variant("gpu", "device = 'gpu'", "ranks = 3", "on_host = ['vdW_nonlocal', 'cdiaghg']")
    runs = job.run(text, "--no-remedies", ranks=4, fake={})
    energies = [run["details"]["energy_hartree"] for run in runs.values()]
    assert len(energies) == 6
    assert max(energies) - min(energies) < 1e-11
    assert runs["pools"]["parameters"]["pools"] == 2
    routines = by("name", runs["gpu"]["routines"])
    assert routines["fft"]["calls"] - routines["fft"]["gpu_calls"] == 2 * 50
    assert routines["vloc_psi"]["parent"] == "h_psi"
    assert routines["copy_to_host"]["calls"] > 0


def test_without_a_gpu_the_variant_is_skipped_unless_one_is_required(job, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    gpu = job.run(FFT)["gpu"]
    assert (gpu["status"], gpu["wall_s"], gpu["verified"]) == ("skipped", None, None)
    assert "GPU" in gpu["reason"] or "CUDA" in gpu["reason"]
    job.output.unlink()
    assert job.run(FFT, "--require-gpu", status=1) == {}
    assert "--require-gpu" in job.done.stderr


@pytest.mark.parametrize(
    ("case", "fault", "reason"),
    [
        (FFT, "one_element", "wrong result"),
        (FFT, "nan", "wrong result"),
        (FFT, "conjugate", "from a direct DFT"),
        (PLANEWAVE, "conjugate", "from a direct sum"),
        (PLANEWAVE, "biased_sum", "but cpu computed"),
    ],
)
def test_a_corrupted_result_is_caught_and_never_compared(job, case, fault, reason):
    runs = job.run(case, fake={"FAKE_GPU_FAULT": fault}, status=1)
    gpu = runs["gpu"]
    assert (gpu["status"], gpu["verified"], gpu["wall_s"]) == ("failed", False, None)
    assert reason in gpu["reason"]
    assert compare(job.output) == []


@pytest.mark.parametrize("exchange", ["alltoall", "shared"])
def test_one_failing_rank_ends_its_variant_and_the_rest_go_on(job, exchange):
    text = FFT + f"decomposition = 'pencil'\nexchange = '{exchange}'\n"
    text += variant("gpu", "device = 'gpu'") + variant("cpu")
    fake = {"FAKE_GPUS": "4", "FAKE_GPU_FAULT": "throw", "FAKE_GPU_FAULTY": "2"}
    runs = job.run(text, ranks=4, fake=fake, status=1)
    assert runs["gpu"]["reason"].startswith("rank 2: copy failed: the fake GPU fell over (doubles/")
    assert runs["cpu"]["verified"]


def test_ranks_take_their_gpus_by_local_rank(job):
    text = (
        FFT + variant("each", "device = 'gpu'") + variant("all", "device = 'gpu'", "ranks = 'all'")
    )
    job.run(text, "--no-remedies", ranks=3, fake={"FAKE_GPUS": "2"})
    with h5py.File(job.output) as file:
        bindings = [list(run["ranks/gpu_uuid"].asstr()) for run in file["runs"].values()]
    assert bindings == [["0", "1"], ["0", "1", "0"]]


def test_remedies_are_measured_one_on_top_of_another(job):
    text = "workload = 'fft'\n[parameters]\ngrid = [11, 8]\nplan = 'every_call'"
    runs = job.run(text, fake={"FAKE_GPU_PLAN_MS": "20"})
    assert list(runs) == ["cpu", "gpu", "gpu+plan=once", "gpu+grid=12x8,plan=once"]
    rounder = runs["gpu+grid=12x8,plan=once"]
    assert (rounder["remedy_of"], rounder["alters_answer"], rounder["verified"]) == (
        "gpu",
        True,
        True,
    )

    (verdict,) = compare(job.output)
    first = verdict["findings"][0]
    assert (first["id"], first["remedy"]["basis"]) == ("planning_in_loop", "measured")
    saved = runs["gpu"]["wall_s"] - runs[first["remedy"]["run"]]["wall_s"]
    assert first["remedy"]["saves_s"] == pytest.approx(saved)
    assert by("id", runs["cpu"]["findings"])["planning_in_loop"]["remedy"]["basis"] == "estimated"
    assert "planning_in_loop" not in finding_ids(runs["gpu+plan=once"])


def test_a_run_too_large_is_refused_with_both_sizes(job):
    text = FFT + variant("huge", "grid = [20000, 20000, 20000]") + variant("gpu", "device = 'gpu'")
    runs = job.run(text + variant("cpu"), ranks=2, fake={"FAKE_GPU_BYTES": "2048"}, status=1)
    assert "needs about 349.25 TiB of host memory" in runs["huge"]["reason"]
    assert runs["gpu"]["reason"] == "needs about 135.00 KiB of device memory, and 2.00 KiB are free"
    assert runs["cpu"]["status"] == "ok"


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("bach = 2", "case.toml:4: fft has no key 'bach'; did you mean 'batch'?"),
        ("ranks = 5", "case.toml:4: ranks is 5, but the launch has 2"),
        ("pools = 3", "case.toml:4: 3 pools need more than 2 ranks"),
    ],
)
def test_an_impossible_case_is_refused_once_before_any_work(job, extra, message):
    assert job.run(FFT + extra, ranks=2, fake=NO_GPU, status=2) == {}
    assert job.done.stderr.count(message) == 1
    assert "setting up" not in job.done.stderr


def test_ranks_with_different_cases_are_refused(job):
    job.case.write_text(FFT)
    other = job.folder / "other.toml"
    other.write_text(FFT + "batch = 2")
    both = ["-n", 1, GPUGAP, "run", job.case, ":", "-n", 1, GPUGAP, "run", other]
    assert (
        "differ from rank 0" in start(ON_LOOPBACK, "mpirun", *both, status=2, cwd=job.folder).stderr
    )


def test_results_are_replaced_only_when_asked(job):
    job.run(FFT, "--only", "cpu")
    before = job.output.read_bytes()
    job.run(FFT, status=2)
    assert "already exists" in job.done.stderr
    job.run(FFT + "batch = 2", "--resume", status=2)
    assert "another case" in job.done.stderr
    job.run(FFT, "-o", job.folder / "absent" / "x.h5", status=2)
    assert "cannot write there" in job.done.stderr
    assert job.output.read_bytes() == before
    assert job.run(FFT + "batch = 2", "--force", "--only", "cpu")["cpu"]["parameters"]["batch"] == 2


def test_a_killed_sweep_resumes_with_no_run_lost_or_repeated(job):
    text = FFT + f"device = 'cpu'\n[sweep]\nbatch = {list(range(1, 13))}"
    job.case.write_text(text)
    command = [ON_LOOPBACK, GPUGAP, "run", job.case, "--set", "max_seconds=0.03"]
    with subprocess.Popen(command, cwd=job.folder, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("[5/12]"))
        process.send_signal(signal.SIGKILL)
    first = show(job.output)[0]
    runs = job.run(text, "--resume")
    assert [run["parameters"]["batch"] for run in runs.values()] == list(range(1, 13))
    assert runs[first["id"]] == first
    assert job.done.stderr.count("(resumed)") >= 4
    assert not list(job.folder.glob("*.journal"))


def test_ranks_that_are_no_part_of_a_variant_sleep(job):
    job.case.write_text(
        FFT + "ranks = 1\nthreads = 1\ndevice = 'cpu'\n[sweep]\nseed = [1, 2, 3, 4, 5, 6]"
    )
    before, started = os.times(), time.monotonic()
    start(ON_LOOPBACK, "mpirun", "-n", 2, GPUGAP, "run", job.case, cwd=job.folder)
    after = os.times()
    busy = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    assert busy < 1.4 * (time.monotonic() - started)


def test_progress_is_one_line_on_a_terminal_and_plain_in_a_log(job):
    job.run(FFT, "--only", "cpu")
    assert "[1/1] cpu: setting up\n" in job.done.stderr
    assert "\x1b" not in job.done.stderr

    reader, writer = pty.openpty()
    command = [ON_LOOPBACK, GPUGAP, "run", job.case, "--force", "--only", "cpu"]
    subprocess.run(
        command, cwd=job.folder, stderr=writer, env={**os.environ, "TERM": "xterm"}, check=True
    )
    assert "cpu: sampling\r\x1b[K" in os.read(reader, 4096).decode()


@pytest.mark.parametrize("case", sorted(INPUTS.rglob("*.toml")), ids=lambda path: path.name)
def test_every_shipped_case_is_valid(case):
    assert "is valid" in gpugap("run", case, "--dry-run").stdout


def test_the_front_end_needs_neither_mpi_nor_cuda():
    libraries = start("ldd", GPUGAP).stdout
    assert "libcuda" not in libraries
    if "hdf5_serial" in libraries:  # A parallel HDF5 brings MPI with it.
        assert "libmpi" not in libraries
