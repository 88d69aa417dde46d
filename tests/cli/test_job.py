"""`gpugap job`, site files and `--dry-run`, and what guards a results file. None needs Slurm."""

import re
import shlex
import signal
import subprocess

import pytest
from helpers import DATA, GPU_TABLE, GPUGAP, INPUTS, ON_LOOPBACK, ROOT, gpugap, show, start

FFT = "workload = 'fft'\n[parameters]\ngrid = [64, 64, 64]\n"
SITE = """account = "physics"
mpi = "pmi2"
modules = ["gcc/13", "odd name"]
[cpu]
partition = "thin"
cores_per_node = 128
[gpu]
partition = "accel"
cores_per_node = 64
gpus_per_node = 4
modules = ["cuda"]
setup = ["export A=1"]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GPUGAP_SITE", raising=False)
    (tmp_path / "case.toml").write_text(FFT)
    (tmp_path / "site.toml").write_text(SITE)
    return tmp_path


def script(*words, **options):
    text = gpugap("job", "case.toml", *words, **options).stdout
    start("bash", "-n", stdin=text.encode())
    return text


def directives(text):
    pairs = (shlex.split(line)[1].partition("=") for line in re.findall("^#SBATCH .*", text, re.M))
    return {name.lstrip("-"): value for name, _, value in pairs}


def parts(text):
    return re.findall(r"<<'(\w+)'\n(.*?)^\1$", text, re.M | re.S)


def test_a_script_leaves_out_what_it_was_not_told():
    text = script("--nodes", 3, "--gpus-per-node", 2)
    asked = directives(text)
    assert (asked["nodes"], asked["gpus-per-node"]) == ("3", "2")
    assert not {"account", "partition", "ntasks-per-node"} & set(asked)
    assert "module" not in text
    assert "--require-gpu" in text
    assert "--require-gpu" not in script("--no-require-gpu")
    assert "gpus-per-node" not in directives(script("--only", "cpu"))


def test_each_side_gets_its_own_nodes_from_the_site_and_the_flags():
    text = script(
        "--cpu-threads", 8, "--gpu-nodes", 2, "--time", "1-2", env={"GPUGAP_SITE": "site.toml"}
    )
    cpu, gpu, verdict = (body for _, body in parts(text))
    common = {"account": "physics", "time": "26:00:00"}
    thin = {"partition": "thin", "nodes": "1", "ntasks-per-node": "16", "cpus-per-task": "8"}
    accel = {"partition": "accel", "nodes": "2", "ntasks-per-node": "64", "gpus-per-node": "4"}
    assert (common | thin).items() <= directives(cpu).items()
    assert (common | accel).items() <= directives(gpu).items()
    assert "gpus-per-node" not in directives(cpu) | directives(verdict)
    assert ("--require-gpu" in cpu, "--require-gpu" in gpu) == (False, True)
    assert "module load gcc/13 'odd name'\nexport SLURM_MPI_TYPE=pmi2\n" in cpu
    assert "module load gcc/13 'odd name' cuda\nexport A=1\n" in gpu
    assert directives(script("--site", "site.toml", "--together"))["partition"] == "accel"


def test_a_shared_job_takes_one_gpu_with_its_share_of_the_cores():
    options = ["--shared", "--sbatch=--qos=debug", "--sbatch", "--mem 8G"]
    asked = directives(script("--site", "site.toml", "--together", *options))
    wanted = {"gpus-per-node": "1", "ntasks-per-node": "16", "qos": "debug", "mem": "8G"}
    assert wanted.items() <= asked.items()
    assert "exclusive" not in asked
    cpu, gpu, _ = (directives(body) for _, body in parts(script("--gpu-sbatch=--qos=gpu")))
    assert (cpu.get("qos"), gpu["qos"]) == (None, "gpu")


def test_the_time_limit_follows_the_size_of_the_work(folder):
    def minutes(*words):
        hours, rest, _ = directives(script(*words))["time"].split(":")
        return 60 * int(hours) + int(rest)

    def replay(length, *words):
        sizes = [f"grid={length}x{length}x{length}", "bands=8", "kpoints=1", "functional=vdw"]
        options = [f"--set={size}" for size in sizes]
        gpugap("replay", GPU_TABLE, *options, "-o", "case.toml", "--force")
        return minutes("--only", "gpu", *words)

    # pw.x's vdW-DF takes a core 3.5 s at 100^3. A run has at least three passes of two iterations.
    needed = 3.5 * 5.4**3 * 6 / 60
    assert replay(24) <= 12
    assert needed < replay(540) < 5 * needed
    assert replay(540, "--gpus-per-node", 4) < replay(540) / 3
    # 2e15 operations a pass, on 32 cores of under 100 GFLOP/s.
    (folder / "case.toml").write_text(
        "workload = 'gemm'\n[parameters]\nm = 100000\nn = 100000\nk = 100000"
    )
    assert minutes("--only", "cpu") > 3 * 2e15 / 3.2e12 / 60


@pytest.mark.parametrize("site", (ROOT / "jobscripts").rglob("*.toml"), ids=lambda path: path.name)
def test_shipped_sites_are_valid_also_with_their_examples_switched_on(site, folder):
    (folder / "on.toml").write_text(re.sub(r"^# (\w+ = )", r"\1", site.read_text(), flags=re.M))
    assert len(parts(script("--site", "on.toml"))) == 3
    script("--site", site.stem if site.parent.name == "sites" else site)


@pytest.mark.parametrize(
    ("site", "words", "message"),
    [
        (
            "[gpu]\npartiton = 'a'",
            [],
            "site.toml:2: a site has no key 'partiton'; did you mean 'partition'?",
        ),
        ("\ngpus_per_node = 0", [], "site.toml:2: gpus_per_node must be an integer from 1"),
        ("[cpu]\ncharge = -1", [], "site.toml:2: charge must be a number"),
        ("mpi = pmix", [], "words need quotes"),
        ('partition = "a\\nb"', [], "site.toml:1: partition must be one line"),
        ("cores_per_node = 8", ["--ranks-per-node", 4, "--threads", 4], "more than the 8 cores"),
        (
            "",
            ["--ranks-per-node", 2, "--set", "ranks=3"],
            "ranks is 3, but the launch would have 2",
        ),
        (
            "",
            ["--ranks-per-node", 2, "--set", "ranks_per_gpu=4"],
            "fewer than 4 ranks for each GPU",
        ),
        ("", ["--partition", "a\nrm x"], "cannot hold a line break"),
        ("", ["--nodes", "1,x"], "must be an integer"),
        ("", ["--sbatch", "qos=debug"], "must be an option"),
        ("", ["--time", "soon"], "as sbatch takes it"),
        ("", ["-o", "case.toml", "--force"], "is also an input"),
    ],
)
def test_a_job_that_could_not_work_is_refused_before_the_queue(site, words, message, folder):
    (folder / "site.toml").write_text(site)
    done = gpugap("job", "case.toml", "--site", "site.toml", *words, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_a_dry_run_gives_the_memory_of_each_rank_of_the_launch():
    def row(*words):
        text = gpugap("run", "case.toml", "--dry-run", "--side", "cpu", *words).stdout
        return re.search(r"cpu +cpu +(\w+) +([\d.]+ \w+) +- +(.*)", text).groups()

    # Three arrays of 64^3 complex doubles, which four ranks share evenly.
    assert row() == ("auto", "12.00 MiB", "22 s")
    assert row("--ranks", 4, "--set", "max_seconds=10") == ("4", "3.00 MiB", "94 s")
    assert (
        "gpu: the launch has no GPU" in gpugap("run", "case.toml", "--dry-run", "--gpus", 0).stdout
    )


@pytest.mark.parametrize("stored", sorted(DATA.glob("v1-*-h200.h5")), ids=lambda path: path.name)
def test_the_time_bound_held_for_real_gpu_runs_and_their_remedies(stored):
    spent = 0
    for run in show(stored):
        if run["status"] == "ok":
            # The warm-up and the samples with timers on are not stored; count one of each.
            seconds = sum(run["samples_s"]) + run["wall_s"] + run["breakdown_s"]
            spent += run["setup_s"] + run["details"]["passes_per_sample"] * seconds
    case = INPUTS / (stored.name.split("-")[1] + ".toml")
    text = gpugap("run", case, "--dry-run", "--ranks", 16, "--gpus", 1).stdout
    number, unit = re.search(r"At most (\d+) (s|min),", text).groups()
    assert 0 < spent < int(number) * (60 if unit == "min" else 1)


def array_task(index):
    return {"SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": str(index)}


QUICK = [ON_LOOPBACK, GPUGAP, "run", "case.toml", "--side", "cpu", "--set", "max_seconds=0.02"]


def test_array_tasks_never_share_a_file(folder):
    start(*QUICK, env=array_task(1))
    before = (folder / "case-1.h5").read_bytes()
    for flag in "--resume", "--force":
        done = start(*QUICK, "-o", "case-1.h5", flag, env=array_task(2), status=2)
        assert "holds the results of array task 1" in done.stderr
    assert (folder / "case-1.h5").read_bytes() == before


def test_a_running_job_keeps_its_file_and_ends_cleanly_on_sigterm(folder):
    (folder / "case.toml").write_text(FFT + f"[sweep]\nseed = {list(range(5000))}")
    with subprocess.Popen(QUICK, stderr=subprocess.PIPE, text=True) as first:
        next(line for line in first.stderr if line.startswith("[3/"))
        try:
            second = start(*QUICK, "--resume", status=2)
        finally:
            first.send_signal(signal.SIGTERM)
        last_words = first.stderr.read()
    assert "another running job is writing it" in second.stderr
    assert first.returncode == 4
    runs = show("case.h5")
    assert f"stopped by SIGTERM, with {len(runs)} runs safe in case.h5" in last_words
    assert {run["status"] for run in runs} == {"ok"}
    assert [path.name for path in folder.glob("case.h5*")] == ["case.h5"]
