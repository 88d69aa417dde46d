"""Placement, job scripts, signals and resuming, through a real two-node Slurm."""

import json
import re
import shutil
import sys
import textwrap
from pathlib import Path

import h5py
import pytest
from helpers import GPUGAP, by, finding_ids, show
from slurm import FFT, SCRIPTS, WITH_FAKE_GPUS, open_mpi_library

SWEEP = FFT + f"[sweep]\nbatch = {list(range(1, 9))}\n"
SWEEP_JOB = ["--ntasks-per-node=1", SCRIPTS / "compare.sbatch", "case.toml"]
SRUN = ["srun", "--mpi=pmix", "--nodes=2", "--ntasks-per-node=2"]
ALL_GPUS = ["n1-0", "n1-1", "n2-0", "n2-1"]


def runs_in(slurm, name):
    return by("id", show(slurm.folder / name))


def bindings(run, key):
    return [rank[key] for rank in run["by_rank"]]


def test_every_script_is_tested():
    tested = set(re.findall(r"\w+\.sbatch", Path(__file__).read_text()))
    assert tested == {path.name for path in SCRIPTS.glob("*.sbatch")}


def test_one_fft_spreads_over_both_nodes_and_their_gpus(slurm):
    options = ["-A", "anyone", "-p", "gpus", "--ntasks-per-node=2"]
    job = slurm.submit(*options, SCRIPTS / "compare.sbatch", "case.toml", program=WITH_FAKE_GPUS)
    assert "baseline   cpu: CPU, 2 nodes" in slurm.finish(job)
    cpu, gpu = runs_in(slurm, f"gpugap-{job}.h5").values()
    for run in cpu, gpu:
        assert (run["verified"], run["nodes"], run["ranks"]) == (True, 2, 4)
        assert bindings(run, "host") == ["n1", "n1", "n2", "n2"]
        assert by("name", run["routines"])["MPI_Alltoallv"]["calls"] == 2
    assert bindings(gpu, "gpu_uuid") == ALL_GPUS
    recorded = {"slurm_job_id": job, "slurm_job_partition": "gpus", "slurm_job_nodelist": "n[1-2]"}
    assert recorded.items() <= cpu["details"].items()
    with h5py.File(slurm.folder / f"gpugap-{job}.h5") as file:
        assert (recorded | {"launch_ranks": 4}).items() <= dict(file["job"].attrs).items()


def test_a_gpu_job_that_finds_no_gpu_fails(slurm):
    blind = slurm.folder / "blind"
    blind.write_text(f'#!/bin/sh\nCUDA_VISIBLE_DEVICES= exec "{GPUGAP}" "$@"')
    blind.chmod(0o755)
    job = slurm.submit("--ntasks-per-node=1", SCRIPTS / "gpu.sbatch", program=blind)
    assert "--require-gpu: gpu cannot run" in slurm.finish(job, status=1)
    assert not list(slurm.folder.glob("*.h5*"))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--gres=gpu:2"], ALL_GPUS),
        (["--gpus-per-task=1"], ALL_GPUS),
        (["--gres=gpu:2", "--gpu-bind=map_gpu:1,0"], ["n1-1", "n1-0", "n2-1", "n2-0"]),
        (["--gres=gpu:2", "--gpu-bind=map_gpu:1,1"], ["n1-1", "n2-1"]),
    ],
)
def test_one_rank_works_on_each_gpu_however_slurm_shows_them(slurm, options, expected):
    slurm.call(*SRUN, *options, WITH_FAKE_GPUS, "run", "case.toml", "--side", "gpu")
    (run,) = runs_in(slurm, "case.h5").values()
    assert (bindings(run, "gpu_uuid"), run["gpus"]) == (expected, len(expected))


def test_mpirun_in_an_allocation_places_ranks_without_slurms_local_id(slurm):
    line = f"mpirun --bind-to none '{WITH_FAKE_GPUS}' run case.toml --side gpu"
    slurm.finish(slurm.submit("-N2", "--ntasks-per-node=2", "--gpus-per-node=2", "--wrap", line))
    assert bindings(runs_in(slurm, "case.h5")["gpu"], "gpu_uuid") == ALL_GPUS


def test_threads_follow_an_allocation_that_does_not_confine_them(slurm):
    slurm.call("srun", "--mpi=pmix", "-n1", "-c1", GPUGAP, "run", "case.toml", "--side", "cpu")
    run = runs_in(slurm, "case.h5")["cpu"]
    assert (run["threads"], run["cores"]) == (1, 1)


def test_in_an_interactive_shell_a_command_is_one_rank_and_a_step_has_its_own(slurm):
    typed = f"""[ "$SLURM_PROCID" = 0 ] || exit 0
        {GPUGAP} trace -o typed.h5 -- true
        srun --overlap -n2 {GPUGAP} trace -o step.h5 -- true"""
    in_a_terminal = [sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])"]
    slurm.call(*in_a_terminal, "srun", "--pty", "-n2", "bash", "--norc", "-ic", typed)
    runs = show(slurm.folder / "typed.h5", slurm.folder / "step.h5")
    assert [(run["ranks"], run["status"]) for run in runs] == [(1, "ok"), (2, "ok")]


def test_the_slow_rank_and_its_host_are_named(slurm):
    words = ["run", "case.toml", "--side", "gpu", "--set", "plan=every_call"]
    options = ["--mpi=pmix", "-N2", "-n2", "--gpus-per-task=1"]
    (slurm.folder / "slow-n2").touch()
    slurm.call("srun", *options, WITH_FAKE_GPUS, *words)
    run = runs_in(slurm, "case.h5")["gpu"]
    finding = by("id", run["findings"])["load_imbalance"]
    assert finding["evidence"].startswith("Rank 1 on n2 (n2-0) is the slowest of 2")
    assert finding["routine"] == "plan"
    assert "exchange_bound" not in finding_ids(run)


def test_the_wrong_mpi_plugin_is_diagnosed_before_any_file_is_written(slurm):
    srun = ["srun", "--mpi=none", "-n2"]
    aborted = slurm.call(*srun, GPUGAP, "run", "case.toml", status=1).stderr
    assert aborted.count("--mpi plugin does not suit") == 1
    # Where it does not notice Slurm, Open MPI starts alone, as MPICH does under any wrong plugin.
    unaware = ["env", "-u", "SLURM_NODELIST", "-u", "SLURM_JOBID"]
    copies = slurm.call(*srun, *unaware, GPUGAP, "run", "case.toml", status=2).stderr
    assert copies.count("srun started 2 unconnected copies") == 1
    assert not list(slurm.folder.glob("*.h5*"))


def test_separate_jobs_are_compared_by_a_dependent_one(slurm):
    cpu = slurm.submit("-p", "cpus", "--ntasks-per-node=1", SCRIPTS / "cpu.sbatch", "case.toml")
    gpu = slurm.submit(
        "-p",
        "gpus",
        "--ntasks-per-node=2",
        SCRIPTS / "gpu.sbatch",
        "case.toml",
        program=WITH_FAKE_GPUS,
    )
    verdict = slurm.submit(
        f"--dependency=afterany:{cpu}:{gpu}", SCRIPTS / "verdict.sbatch", "--format", "json"
    )
    (comparison,) = json.loads(slurm.finish(verdict))["comparisons"]
    assert (comparison["baseline"], comparison["candidate"], comparison["matched"]) == (
        "cpu",
        "gpu",
        True,
    )
    assert comparison["candidate_resources"]["gpus"] == 2


def test_the_scripts_for_one_gpu_node_run_as_they_are(slurm):
    if shutil.which("nvidia-cuda-mps-control"):
        pytest.skip("MPS is installed, and the tests start no daemon on a real GPU")
    bound = slurm.submit(SCRIPTS / "multi_gpu.sbatch", "case.toml", program=WITH_FAKE_GPUS)
    shared = slurm.submit(
        "--ntasks-per-node=4",
        SCRIPTS / "mps.sbatch",
        "case.toml",
        "--side",
        "gpu",
        program=WITH_FAKE_GPUS,
    )
    slurm.finish(bound)
    assert "MPS is absent" in slurm.finish(shared)
    for job, indices in (bound, "01"), (shared, "0101"):
        gpu = runs_in(slurm, f"gpugap-{job}.h5")["gpu"]
        assert "".join(uuid[-1] for uuid in bindings(gpu, "gpu_uuid")) == indices


def submit_with_ranks_that_run(slurm, code):
    """A shipped script on two nodes, with this Python in the place of `gpugap run`."""
    (slurm.folder / "rank.py").write_text(textwrap.dedent(code))
    program = slurm.folder / "program"
    program.write_text(
        f'#!/bin/sh\n[ "$1" = run ] && exec "{sys.executable}" rank.py\nexec "{GPUGAP}" "$@"'
    )
    program.chmod(0o755)
    return slurm.submit(*SWEEP_JOB, program=program)


def test_a_job_ends_when_one_rank_dies(slurm):
    code = """
        import os, signal
        if os.environ["SLURM_PROCID"] == "1":
            os.kill(os.getpid(), signal.SIGKILL)
        signal.pause()"""
    job = submit_with_ranks_that_run(slurm, code)
    slurm.drain()
    assert "n2: task 1: Killed" in slurm.log(job)
    assert "JobState=FAILED" in slurm.describe(job)


def test_slurms_barrier_for_mpi_waits_for_the_other_node(slurm):
    """MPI_Init ends with the same barrier as MPI_Finalize, which a rank can be made late for."""
    code = f"""
        import ctypes, os, pathlib, time
        mpi = ctypes.CDLL({open_mpi_library()!r}, ctypes.RTLD_GLOBAL)
        mpi.MPI_Init(None, None)
        if os.environ["SLURM_PROCID"] == "1":
            time.sleep(1)
            pathlib.Path("arrived").touch()
        mpi.MPI_Finalize()
        print("left after both arrived:", os.path.exists("arrived"))"""
    log = slurm.finish(submit_with_ranks_that_run(slurm, code))
    assert log.count("left after both arrived: True") == 2, log


def start_sweep(slurm):
    """Returns once some runs are done. The slow node leaves many seconds in which to stop it."""
    (slurm.folder / "case.toml").write_text(SWEEP)
    (slurm.folder / "slow-n1").touch()
    job = slurm.submit(*SWEEP_JOB, program=WITH_FAKE_GPUS)
    slurm.wait_for(lambda: "[4/16]" in slurm.log(job), "the fourth run")
    (slurm.folder / "slow-n1").unlink()
    return job


def assert_each_run_was_done_once(slurm, job, earlier, log):
    runs = runs_in(slurm, f"gpugap-{job}.h5")
    expected = [f"{name}[batch={batch}]" for batch in range(1, 9) for name in ("cpu", "gpu")]
    assert list(runs) == expected
    assert all(run["verified"] for run in runs.values())
    assert 3 <= len(earlier) < 16
    assert all(runs[key]["samples_s"] == run["samples_s"] for key, run in earlier.items())
    assert re.findall(r"\] (\S+): .*, checked$", log, re.MULTILINE) == expected
    assert [path.name for path in slurm.folder.glob("*.h5*")] == [f"gpugap-{job}.h5"]


@pytest.mark.parametrize("signal", [[], ["--signal=USR1"], ["--batch", "--signal=USR1"]], ids=str)
def test_a_cancelled_sweep_resumes_with_no_run_lost_or_repeated(slurm, signal):
    job = start_sweep(slurm)
    slurm.call("scancel", *signal, job)
    slurm.drain()
    log = slurm.finish(job, status=4) if signal else slurm.log(job)
    earlier = runs_in(slurm, f"gpugap-{job}.h5")
    assert re.search(f"stopped by SIG(TERM|USR1), with {len(earlier)} runs safe in", log), log

    second = slurm.submit(*SWEEP_JOB, program=WITH_FAKE_GPUS, env={"GPUGAP_JOB_ID": job})
    assert_each_run_was_done_once(slurm, job, earlier, log + slurm.finish(second))


def test_a_requeued_job_resumes(slurm):
    job = start_sweep(slurm)
    slurm.call("scontrol", "requeuehold", job)
    slurm.wait_for(lambda: "JobState=PENDING" in slurm.describe(job), "the requeue")
    earlier = runs_in(slurm, f"gpugap-{job}.h5")
    slurm.call("scontrol", "update", f"JobId={job}", "StartTime=now")
    slurm.call("scontrol", "release", job)
    assert_each_run_was_done_once(slurm, job, earlier, slurm.finish(job))


def test_a_written_script_keeps_names_as_text(slurm):
    name = """a b'"$(touch x)`touch x`;%j#\\"""
    folder = slurm.folder / name
    folder.mkdir()
    (folder / f"{name}.toml").write_text(FFT + f"[[variant]]\nname = {json.dumps('-' + name)}")
    site = folder / "site.toml"
    site.write_text(f"mpi = 'pmix'\nsbatch = [{json.dumps('--comment=' + name)}, '-p cpus']")
    words = [folder / f"{name}.toml", f"--only=-{name}", "--site", site, "--nodes", 2]
    done = slurm.call(GPUGAP, "job", *words, "--ranks-per-node", 1, "--threads", 2, "--submit")
    job = done.stdout.split()[-1]
    slurm.finish(job)
    assert f"Comment={name} \n" in slurm.describe(job)
    assert "Partition=cpus " in slurm.describe(job)
    (results,) = slurm.folder.glob("*.h5")
    (run,) = show(results)
    assert (run["id"], run["nodes"], run["ranks"], run["threads"]) == (f"-{name}", 2, 2, 2)
    assert not list(slurm.folder.rglob("x"))


def test_a_written_study_submits_each_side_and_size_and_then_the_verdict(slurm):
    sides = ["--cpu-partition", "cpus", "--cpu-nodes", "1,2", "--gpu-partition", "gpus"]
    words = ["case.toml", *sides, "--ranks-per-node", 1, "--no-require-gpu", "--submit"]
    *jobs, verdict = re.findall(r"\d+", slurm.call(GPUGAP, "job", *words).stdout)
    assert "cpu has a strong-scaling efficiency of" in slurm.finish(verdict)
    assert [re.search(r"Partition=(\w+)", slurm.describe(job))[1] for job in jobs] == [
        "cpus",
        "cpus",
        "gpus",
    ]
    names = sorted(path.name for path in slurm.folder.glob("*.h5"))
    assert names == [f"case-{jobs[0]}-{each}.h5" for each in ("cpu-n1", "cpu-n2", "gpu-n1")]


def test_a_study_that_slurm_refuses_in_part_leaves_nothing_queued(slurm):
    held = slurm.folder / "held.toml"
    held.write_text("sbatch = ['--hold']")
    words = ["case.toml", "--site", held, "--gpu-partition", "absent", "--submit"]
    assert "invalid partition" in slurm.call(GPUGAP, "job", *words, status=1).stderr
    assert slurm.call("squeue", "--noheader").stdout == ""


# Last: once a job has shrunk, Slurm 22.05 takes minutes to reuse the nodes of a cancelled one.
def test_an_array_scales_and_a_dependent_job_compares_it(slurm):
    words = ["case.toml", "--set", "batch={nodes}", "--side", "cpu", "--no-require-gpu"]
    array = slurm.submit("--ntasks-per-node=1", SCRIPTS / "scaling.sbatch", *words)
    verdict = slurm.submit(
        f"--dependency=afterany:{array}", SCRIPTS / "verdict.sbatch", "--format", "json"
    )
    (series,) = json.loads(slurm.finish(verdict))["scaling"]
    slurm.finish(array)
    assert (series["kind"], series["unit"]) == ("weak", "nodes")
    one, two = (runs_in(slurm, f"gpugap-{array}-{nodes}.h5")["cpu"] for nodes in (1, 2))
    assert [point["nodes"] for point in series["points"]] == [1, 2]
    assert series["points"][1]["efficiency"] == pytest.approx(one["wall_s"] / two["wall_s"])
    assert one["details"]["slurm_job_nodelist"] in ("n1", "n2"), "the spare node is handed back"


def test_collectives_cross_the_nodes_and_a_slow_node_is_named(slurm):
    text = "workload = 'collective'\n[parameters]\nbytes = 5001\nmax_seconds = 0.02\nthreads = 1\n"
    sweep = "[sweep]\noperation = ['alltoall', 'allreduce', 'allgather', 'halo']"
    (slurm.folder / "case.toml").write_text(text + sweep)
    env = {"FAKE_GPU_FAULT": "slow_copies", "FAKE_GPU_FAULTY": "n2-0"}
    launch = ["srun", "--mpi=pmix", "--nodes=2", "--ntasks-per-node=1", "--gres=gpu:1"]
    slurm.call(*launch, WITH_FAKE_GPUS, "run", "case.toml", "--no-remedies", env=env)
    runs = runs_in(slurm, "case.h5")
    assert [(run["verified"], run["nodes"]) for run in runs.values()] == [(True, 2)] * 8
    assert "limit" not in runs["cpu[operation=halo]"]["details"]
    halo = runs["gpu[operation=halo]"]
    assert halo["details"]["slow_ranks"] == [1]
    if not any("waited for a core" in remark for remark in halo["remarks"]):
        slow = by("id", halo["findings"])["load_imbalance"]
        assert slow["remedy"]["settings"] == {"--exclude": "n2"}

    slurm.call(*SRUN, GPUGAP, "run", "case.toml", "--force", "--set=dimensions=2", "--only=cpu")
    assert [(run["verified"], run["ranks"]) for run in runs_in(slurm, "case.h5").values()] == [
        (True, 4)
    ] * 4


def test_doctor_times_the_network(slurm):
    found = json.loads(slurm.call(*SRUN, GPUGAP, "doctor", "--format=json").stdout)
    assert [node["host"] for node in found["network"]] == ["n1", "n2"]
    for node in found["network"]:
        assert 0 < node["latency_s"] < (4 << 20) / 1e9 / node["gb_per_s"]
    assert "Between nodes" in slurm.call(*SRUN, GPUGAP, "doctor").stdout
