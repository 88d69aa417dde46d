"""`gpugap tune` on programs that it does not know."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from helpers import GPUGAP, ROOT, by, gpugap, show, start
from slurm import await_true
from tuning import ALONE, call, contents, in_slurm, script, surroundings, tune


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "job").mkdir()
    return tmp_path / "job"


def test_a_faster_setting_with_a_wrong_answer_is_rejected(folder):
    script(
        folder / "app", "case $1 in slow) sleep 0.4; echo 42;; wrong) echo 41;; *) echo 42;; esac"
    )
    written, wrong, right = tune(folder, "--try=way=slow,wrong,it's", *ALONE, "./app", "{way}")
    assert [run["parameters"]["way"] for run in (written, wrong, right)] == [
        "slow",
        "wrong",
        "it's",
    ]
    assert (wrong["status"], wrong["verified"], wrong["wall_s"]) == ("failed", False, None)
    assert (right["status"], right["verified"], right["remedy_of"]) == ("ok", True, written["id"])
    assert len(written["samples_s"]) == len(right["samples_s"]) == 3
    finding = by("id", written["findings"])["slow_setting"]
    assert finding["remedy"]["settings"] == {"way": "it's"}
    assert finding["remedy"]["saves_s"] == pytest.approx(written["wall_s"] - right["wall_s"])
    assert start("sh", "-c", written["diagnosis"]["command"], cwd=folder).stdout == "42\n"

    (folder / "site.toml").write_text("[cpu]\ncharge = 3600\n")
    words = [folder / "tune.h5", "--site", folder / "site.toml"]
    costs = json.loads(gpugap("compare", *words, "--format=json").stdout)["costs"]
    assert [each["cost"] for each in costs] == pytest.approx([written["wall_s"], right["wall_s"]])
    text = gpugap("compare", *words).stdout
    assert "as fast when tuned" in text and text.endswith(written["diagnosis"]["command"] + "\n")
    assert "wrong result: its output differs" in gpugap("report", *words, "-o", "-").stdout


def test_a_gain_that_does_not_come_again_is_a_tie(folder):
    lucky = folder.parent / "was_lucky"
    script(
        folder / "app",
        f'[ "$WAY" = a ] && exec sleep 0.2; mkdir {lucky} 2>/dev/null || sleep 0.25',
    )
    written, _ = tune(folder, "--try=WAY=a,b", *ALONE, "./app")
    assert "ties with it" in written["diagnosis"]["action"]
    assert written["diagnosis"]["command"] is None
    assert "slow_setting" not in by("id", written["findings"])


def test_a_large_gain_with_scattered_turns_gets_more_of_them(folder):
    tried, first, second = (folder.parent / name for name in ("tried", "first", "second"))
    script(
        folder / "app",
        f"""[ "$WAY" = b ] && touch {tried} && exec sleep 0.25
        [ -e {tried} ] && mkdir {first} 2>/dev/null && exec sleep 0.48
        [ -e {tried} ] && mkdir {second} 2>/dev/null && exec sleep 1.2
        sleep 0.8""",
    )
    written, _ = tune(folder, "--try=WAY=a,b", *ALONE, "./app")
    assert "WAY=b" in written["diagnosis"]["command"]
    assert written["details"]["turns"] > 3


def test_a_cold_first_run_makes_no_try_a_gain(folder):
    warm = folder.parent / "is_warm"
    script(
        folder / "app",
        f'mkdir {warm} 2>/dev/null && exec sleep 1.1; [ "$WAY" = a ] || exec sleep 1; sleep 0.2',
    )
    said = call(folder, "--try=WAY=a,b", *ALONE, "./app").stderr
    assert "trial 1, WAY b" in said and "kept" not in said


def test_an_answer_is_checked_by_a_pattern_or_said_to_be_unchecked(folder):
    script(folder / "app", 'echo "pid $$"; echo "E = 0"; echo "E = $E" >&2; echo "E = $E"')
    words = ["--force", "--try=E=1.0D+02,100.00001,100.01,NaN", *ALONE, "./app"]
    runs = tune(folder, "--check", r"E = (\S+)", *words)
    assert [run["verified"] for run in runs] == [True, True, False, False]
    assert "is 100.01, but was 1.0D+02 as written (tolerance 0.0001)" in runs[2]["reason"]
    text = call(folder, *words).stdout
    assert "The result is unchecked" in text and "Two runs as written differ" in text
    assert {run["verified"] for run in show(folder / "tune.h5")} == {None}
    assert "in a second run" in call(folder, "--check", r"pid (\d+)", *words, status=2).stderr
    assert "matches nothing" in call(folder, "--check", "(none)", *words, status=2).stderr


def test_every_run_has_a_fresh_copy_and_none_writes_through_a_link(folder):
    elsewhere = folder.parent / "elsewhere"
    elsewhere.mkdir()
    for path in folder / "input", elsewhere / "a", elsewhere / "b", elsewhere / "c":
        path.write_text("kept\n")
    (folder / "file").symlink_to(elsewhere / "a")
    (folder / "folder").symlink_to("../elsewhere")
    (folder / "inner").symlink_to(folder / "input")
    (folder / "dangling").symlink_to(elsewhere / "absent")
    (folder / "hard").hardlink_to(elsewhere / "c")
    script(
        folder / "app",
        'set -e; cd "$(dirname "$0")"; ls -A . ..; cat input file folder/b hard "$2"\n'
        'for name in inner file folder/b hard dangling ../above "${1#--out=}"; do\n'
        '  echo lost >"$name"; done; grep lost input; rm -r folder; mkdir new',
    )
    words = ["--try=X=1,2", *ALONE, folder / "app", f"--out={folder}/result", "../elsewhere/c"]
    call(folder, "--dry-run", *words)
    before = contents(folder.parent)
    done = call(folder, *words)
    assert "not protected: ../elsewhere/c." in done.stderr
    assert [run["verified"] for run in show(folder / "tune.h5")] == [True, True]
    assert contents(folder.parent) == before
    assert not list(folder.glob(".*"))


def test_in_place_is_the_way_round_the_limit_on_the_copy(folder):
    (folder / "large").write_bytes(bytes(3000))
    words = ["--max-copy=2K", *ALONE, "touch", "made"]
    assert "more than the 2.00 KiB" in call(folder, *words, status=2).stderr
    call(folder, "--in-place", *words)
    assert (folder / "made").exists()


def test_a_try_that_crashes_or_hangs_is_ended_whole_and_the_rest_go_on(folder):
    ids = folder.parent / "ids"
    script(
        folder / "app",
        f"case $WAY in crash) echo out of memory >&2; kill -KILL $$;;\n"
        f"hang) echo waiting; setsid sleep 500 & echo $! $$ >{ids}; exec sleep 500;; esac",
    )
    _, crash, hang, last = tune(folder, "--try=WAY=a,crash,hang,b", *ALONE, "./app")
    assert (crash["status"], crash["details"]["last_lines"]) == ("failed", ["out of memory"])
    assert "signal 9" in crash["reason"]
    assert (hang["status"], hang["details"]["last_lines"]) == ("incomplete", ["waiting"])
    assert [Path("/proc", each).exists() for each in ids.read_text().split()] == [False, False]
    assert last["parameters"]["WAY"] == "b"


def test_a_search_that_is_stopped_resumes_without_repeating_a_try(folder):
    log, gate = folder.parent / "log", folder.parent / "gate"
    script(folder / "app", f"echo $WAY >>{log}; [ $WAY != c ] || [ -e {gate} ] || sleep 500")
    words = [str(word) for word in ("--try=WAY=a,b,c", *ALONE, "./app")]
    env = os.environ | surroundings(folder)
    with subprocess.Popen([GPUGAP, "tune", *words], cwd=folder, env=env) as tuner:
        await_true(lambda: log.exists() and "c" in log.read_text(), "the last try")
        tuner.send_signal(signal.SIGUSR1)
        assert tuner.wait() == 4
    assert "--resume does the rest" in gpugap("show", folder / "tune.h5").stdout
    assert not list(folder.glob(".*"))
    assert "exists" in call(folder, *words, status=2).stderr
    assert "another command" in call(folder, "--resume", *words, "more", status=2).stderr
    gate.touch()
    log.unlink()
    assert [run["parameters"]["WAY"] for run in tune(folder, "--resume", *words)] == ["a", "b", "c"]
    assert log.read_text().startswith("c")


def test_it_stays_within_the_budget_and_the_allocation(folder):
    assert "time was up" in call(folder, "--budget=0.2s", "--", "sleep", 500, status=1).stderr
    done = call(folder, "--", "sleep", 500, status=1, left="0:15", **in_slurm(1, 1))
    assert "The allocation leaves" in done.stderr and "time was up" in done.stderr


def test_mps_is_started_and_stopped_only_for_the_tries_that_have_it(folder):
    control = (ROOT / "tests" / "slurm" / "fake_mps_control.sh").read_text()
    script(folder.parent / "bin" / "nvidia-cuda-mps-control", control)
    script(folder.parent / "bin" / "srun", 'while [ "${1#-}" != "$1" ]; do shift; done; exec "$@"')
    words = ["--mps", "--dry-run", "--", "srun", "-n4", "true"]
    lines = call(folder, *words, **in_slurm(1, 4, gpus=1)).stdout.splitlines()
    (line,) = [line for line in lines if line.endswith("with_mps.sh srun -n4 true")]
    check = line.replace("true", """sh -c 'ls "$CUDA_MPS_PIPE_DIRECTORY"; exit 7'""")
    done = start("sh", "-c", check, env=surroundings(folder), status=7)
    assert (done.stdout, done.stderr) == ("running\n", "the fake MPS quits\n")
    assert "with_mps" not in call(folder, *words[1:], **in_slurm(1, 4, gpus=1)).stdout


@pytest.mark.parametrize(
    ("written", "tried"),
    [
        (
            "srun -p test -n 4 -c2 --mpi=pmix -l true -n 9",
            "OMP_NUM_THREADS=8 srun --nodes=2 --ntasks=2 --ntasks-per-node=1 --cpus-per-task=8 "
            "--threads-per-core=1 --cpu-bind=cores -p test --mpi=pmix -l true -n 9",
        ),
        (
            "env A=1 srun -N1 --ntasks-per-node 4 --cpu-bind none true",
            "A=1 OMP_NUM_THREADS=4 srun --nodes=1 --ntasks=2 --ntasks-per-node=2 "
            "--cpus-per-task=4 --threads-per-core=1 --cpu-bind=none true",
        ),
        (
            "mpirun --mca btl self -np 4 -x OMP_NUM_THREADS=1 --bind-to core true",
            "OMP_NUM_THREADS=8 mpirun -np 2 --map-by ppr:1:node:PE=8 --bind-to core "
            "--mca btl self true",
        ),
        (
            "mpiexec -genv A true -ppn 2 true",
            "OMP_NUM_THREADS=8 mpiexec -np 2 -ppn 1 -bind-to core:8 -genv A true true",
        ),
        (
            "mpirun.mpich -np 4 true",
            "OMP_NUM_THREADS=8 mpirun.mpich -np 2 -ppn 1 -bind-to core:8 true",
        ),
    ],
)
def test_a_launcher_keeps_its_other_options(folder, written, tried):
    script(folder.parent / "bin" / "mpirun", "echo 'mpirun (Open MPI) 4.1.4'")
    for hydra in "mpiexec", "mpirun.mpich":
        script(folder.parent / "bin" / hydra, "echo 'HYDRA build details:'")
    text = call(folder, "--dry-run", "--ranks=2", "--", *written.split(), **in_slurm(2, 8)).stdout
    assert f"\n  {tried}\n" in text
    assert not list(folder.iterdir())


def test_a_program_without_mpi_is_never_started_as_several_copies(folder):
    text = call(folder, "--dry-run", "--", "true", **in_slurm(2, 8)).stdout
    assert "OMP_NUM_THREADS=4 true" in text and "srun" not in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--ranks=2 -- true", "--ranks 2: the program does not seem to use MPI"),
        ("--threads=9999 -- true", "--threads 9999: there are only"),
        ("--try=X=1 -- true", "must be like NAME=A,B"),
        ("--try=ranks=1,2 -- true", "that name is taken"),
        ("--check=energy -- true", "needs a group"),
        ("--check=( -- true", "--check"),
        ("--budget=10 -- true", "must be like 90s"),
        ("-- ./absent", "./absent: no such program"),
        ("-- srun -n 2", "found no program"),
        ("-- srun --chdir=/ true", "srun --chdir: leave that out"),
        ("-- mpirun -n 1 true : -n 1 true", "several programs"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(folder, words, cause):
    assert cause in call(folder, *words.split(), status=2).stderr
    assert not list(folder.iterdir())


def test_a_job_that_fails_as_written_shows_its_last_lines(folder):
    done = call(folder, "--", "sh", "-c", "echo no input; exit 3", status=1)
    assert "| no input" in done.stderr and "exited with status 3" in done.stderr
