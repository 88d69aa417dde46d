"""`gpugap job -- PROGRAM`: its refusals, and its scripts, run with a stand-in for srun."""

import shlex
import subprocess

import pytest
from helpers import GPUGAP, gpugap, start
from test_job import FFT, SITE, directives, parts
from tracing import HOST

ODD = """a b'"$(touch x)`touch x`;%j#\\"""
# Each call is one line of the file `calls`. Only the question about MPI reaches the real gpugap.
RECORDER = f"""#!/bin/bash
[[ $2 == --print-mpi=* ]] && exec {shlex.quote(str(GPUGAP))} "$@"
[[ $* == *--format* ]] && exit
(IFS=$'\\t' && echo "${{OMP_NUM_THREADS:-}}\t${{0##*/}}\t$*" >>calls)
[[ $* != *fails* ]]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GPUGAP_SITE", raising=False)
    (tmp_path / "case.toml").write_text(FFT)
    (tmp_path / "site.toml").write_text(SITE)
    (tmp_path / "node.toml").write_text(
        "cores_per_node = 16\ngpus_per_node = 4\nsetup = ['PATH=$PWD/bin:$PATH']"
    )
    (tmp_path / "bin").mkdir()
    for name, text in ("bin/srun", RECORDER), ("bin/gpugap", RECORDER), ("serial", "#!/bin/sh"):
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    for name in "mpi", "bin/from_module":
        (tmp_path / name).symlink_to(HOST)
    return tmp_path


def script(*words):
    text = gpugap("job", *words).stdout
    start("bash", "-n", stdin=text.encode())
    return text


def calls_of(folder, *words, status=0):
    """Runs the script as job 7. Each call is its OMP_NUM_THREADS, its program and its words."""
    text = script("--site", "node.toml", *words)
    job = {"SLURM_JOB_ID": "7", "SLURM_JOB_NUM_NODES": directives(text)["nodes"]}
    unset = ["env", "-u", "GPUGAP_JOB_ID", "-u", "SLURM_ARRAY_JOB_ID"]
    start(*unset, "bash", "-c", text.replace(str(GPUGAP), "gpugap"), env=job, status=status)
    return [line.split("\t") for line in (folder / "calls").read_text().splitlines()]


def layout(call):
    options = dict(word.split("=", 1) for word in call if word.startswith("--") and "=" in word)
    counts = [options[name] for name in ("--nodes", "--ntasks", "--cpus-per-task")]
    return "{} nodes, {} x {}".format(*counts) + (f", {call[0]} threads" if call[0] else "")


def after_dashes(call):
    return call[call.index("--") + 1 :]


@pytest.mark.parametrize(
    ("words", "gpu", "cpu"),
    [
        ("-- ./mpi", "1 nodes, 4 x 4, 4 threads", "1 nodes, 16 x 1, 1 threads"),
        ("--nodes 2 -- from_module", "2 nodes, 8 x 4, 4 threads", "2 nodes, 32 x 1, 1 threads"),
        ("--threads 8 -- env A=1 ./mpi", "1 nodes, 2 x 8, 8 threads", "1 nodes, 2 x 8, 8 threads"),
        ("--nodes 2 -- ./serial", "1 nodes, 1 x 16", "1 nodes, 1 x 16"),
        ("--threads 2 -- ./serial", "1 nodes, 1 x 2, 2 threads", "1 nodes, 1 x 2, 2 threads"),
        ("--cpu-command ./serial -- ./mpi", "1 nodes, 4 x 4, 4 threads", "1 nodes, 1 x 16"),
        ("--ranks-per-node 8 -- ./serial", *["1 nodes, 8 x 2, 2 threads"] * 2),
    ],
)
def test_only_an_mpi_program_starts_as_several_ranks(folder, words, gpu, cpu):
    *steps, verdict = calls_of(folder, *words.split())
    assert [layout(step) for step in steps] == [gpu, cpu]
    assert ["CUDA_VISIBLE_DEVICES=" in step for step in steps] == [False, True]
    assert verdict[2:] == ["compare", *(step[step.index("-o") + 1] for step in steps)]


def test_words_reach_each_side_as_they_were_typed(folder):
    words = ["./serial", ODD, "[1,2]", "", "--", "--submit", "~", "*"]
    cpu_command = shlex.join(words) + r'  "a \"b\" \c" $HOME d\ e'
    gpu, cpu, _ = calls_of(folder, "--cpu-command", cpu_command, "--", *words)
    assert after_dashes(gpu) == words
    assert after_dashes(cpu) == [*words, r'a "b" \c', "$HOME", "d e"]
    assert not (folder / "x").exists()


def test_a_failed_side_fails_the_job_after_the_other_and_the_verdict(folder):
    calls = calls_of(folder, "--cpu-command", "./serial", "--", "./serial", "fails", status=1)
    assert [call[1] for call in calls] == ["srun", "srun", "gpugap"]


def test_one_side_alone_is_shown(folder):
    _, verdict = calls_of(folder, "--side", "cpu", "--", "./mpi")
    assert verdict[2:] == ["show", "mpi-7-cpu.h5"]
    assert "gpus-per-node" not in directives(script("--side", "cpu", "--", "./mpi"))


def test_separate_jobs_run_one_after_the_other():
    text = script("--site", "site.toml", "--gpu-ranks-per-node", 8, "--mps", "--", "./serial")
    cpu, gpu, verdict = (body for _, body in parts(text))
    assert [directives(body)["partition"] for body in (cpu, gpu)] == ["thin", "accel"]
    waits = ["--dependency" in line for line in text.splitlines() if line.startswith("submit")]
    assert waits == [False, True, True]
    assert ("start_mps" in cpu, "start_mps" in gpu) == (False, True)
    # Ranks for one side say that the program has MPI, on the other too.
    assert "calls_mpi" not in text
    assert all(f"serial-$GPUGAP_JOB_ID-{side}-n1.h5" in verdict for side in ("cpu", "gpu"))
    assert not {"signal", "requeue"} & set(directives(gpu))


@pytest.mark.parametrize(
    ("words", "threads", "launcher"),
    [
        ("-- ./mpi", "4", "srun -n 4 -c 4 --threads-per-core=1"),
        ("--nodes 2 --ranks-per-node 8 -- ./mpi", "2", "srun -n 16 -c 2 --threads-per-core=1"),
        ("--cpu-threads 2 -- ./mpi", "2", "srun -n 8 -c 2 --threads-per-core=1"),
        ("--threads 3 -- ./serial", "3", ""),
        ("--threads 3 -- env A=1 mpirun -n 2 ./mpi", "3", ""),
    ],
)
def test_tune_runs_in_the_batch_shell_with_the_layout_as_written(folder, words, threads, launcher):
    (call,) = calls_of(folder, "--tune", *words.split())
    name = words.rpartition("/")[2]
    assert call[:6] == [threads, "gpugap", "tune", "--resume", "-o", f"{name}-7.h5"]
    assert after_dashes(call) == launcher.split() + after_dashes(words.split())


def test_tune_gets_its_options_and_starts_mps_itself(folder):
    options = ["--ranks=2,4", "--try=A=1,2", f"--try=B={ODD},b", "--check=-(.*)", "--in-place"]
    words = ["--tune", "--mps", *options, "--tune-option=--whole", "--", "./serial", "{A}"]
    (call,) = calls_of(folder, *words)
    assert call[6:] == ["--budget", "27m", "--mps", *options, "--whole", "--", "./serial", "{A}"]
    text = script("--site", "site.toml", *words)
    assert "start_mps" not in text
    assert {"partition": "accel", "signal": "B:USR1@60"}.items() <= directives(text).items()


def test_tune_gets_the_site_file_for_its_charges(folder):
    with (folder / "node.toml").open("a") as site:
        site.write("\ncharge = 2")
    (call,) = calls_of(folder, "--tune", "--", "./serial")
    assert f"--site={folder}/node.toml" in call
    own = script("--site=node.toml", "--tune", "--tune-option=--site=site.toml", "--", "./serial")
    assert "--site=site.toml" in own and "node.toml" not in own


@pytest.mark.parametrize(("time", "budget"), [(2, "90s"), (10, "8m"), ("24:00:00", "1430m")])
def test_tunes_budget_is_most_of_the_time_limit(time, budget):
    assert f" --budget {budget} " in script("--tune", "--time", time, "--", "./mpi")


@pytest.mark.parametrize(
    ("words", "note"),
    [
        ("-- ./mpi", "time limit is 30 minutes"),
        ("--time 5 -- ./serial", "starts as one process"),
        ("--time 5 -- from_module", "is not found here"),
        ("--time 5 --shared -- ./mpi", "--threads asks for them"),
    ],
)
def test_what_may_surprise_is_said_before_the_queue(words, note):
    (line,) = gpugap("job", *words.split()).stderr.splitlines()
    assert note in line


def test_a_redirection_that_the_job_will_not_get_is_named(folder):
    with (folder / "case.toml").open() as file:
        done = subprocess.run([GPUGAP, "job", "--", "./mpi"], stdin=file, capture_output=True)
    assert b"does not get this standard input" in done.stderr


def test_a_case_may_still_follow_the_dashes(folder):
    (folder / "plain").write_text(FFT)
    for name in "case.toml", "plain":
        assert script("--only", "cpu", "--", name) == script(name, "--only", "cpu")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-- srun -n 4 ./mpi", "srun: leave out the launcher"),
        ("--cpu-command '/opt/mpiexec.hydra ./mpi' -- ./mpi", "leave out the launcher"),
        ("--nodes 2 -- ./serial", "does not itself call MPI, so it cannot use 2 nodes"),
        ("-- ./absent input", "./absent: is not an executable file"),
        ("-- A=1 ./mpi", "export the variable"),
        ("-- --submit ./mpi", "options go before --"),
        ("./mpi input", "then --, then the program"),
        ("case.toml -- ./mpi", "give one case, or else"),
        ("--set n=1 -- ./mpi", "--set is for a case"),
        ("--no-require-gpu -- ./mpi", "--no-require-gpu is for a case"),
        ("case.toml --tune", "--tune is for a program"),
        ("case.toml --in-place", "--in-place is for --tune"),
        ("--try A=1,2 -- ./mpi", "--try is for --tune"),
        ("--tune --try A=1 -- ./mpi", "must be like NAME=A,B"),
        ("--tune --tune-option '--tries 3' -- ./mpi", "must be one option"),
        ("-- env A=1 mpirun ./mpi", "mpirun: leave out the launcher"),
        ("--tune --check '(' -- ./mpi", "--check"),
        ("--tune --ranks 1,x -- ./mpi", "must be an integer"),
        ("--tune --nodes 1,2 -- ./mpi", "--nodes takes one count"),
        ("--tune --cpu-command ./serial -- ./mpi", "--tune is one job for one command"),
        ("--tune --cpu-nodes 1 --gpu-nodes 1 -- ./mpi", "only the GPU side runs"),
        ("--side cpu --mps -- ./mpi", "only the CPU side runs"),
        ("--cpu-command './mpi <in' -- ./mpi", "'<' would be an argument"),
        ("--cpu-command './mpi \"a' -- ./mpi", "is not closed"),
        ("--cpu-command ' ' -- ./mpi", "must be a program"),
        ("-- ./mpi 'a\nb'", "cannot hold a line break"),
        ("-o serial --force -- ./serial", "is also an input"),
    ],
)
def test_a_job_that_could_not_work_is_refused_before_the_queue(words, message):
    done = gpugap("job", *shlex.split(words), status=2)
    assert message in done.stderr
    assert done.stdout == ""
