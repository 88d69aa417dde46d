#!/usr/bin/env python3
"""What gpugap fix saves, and that it does no harm.

build compiles benchmarks/fixable. The rest is for a GPU node, after corpus_study.py build:
saves tunes those programs, and holds each saving to that of the change to its source;
same runs the corpus bare and under the exact fixes; cost times some of it in turns.
"""

import argparse
import os
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus_programs import ARCHITECTURE, BINARIES, Program, programs
from harness import GPUGAP, ROOT, mpirun, output_of, print_table, run_or_exit, runs_in, seconds_of

FIXABLE = {"allocating": [], "planning": ["-lcufft"], "copying": [], "convolving": ["-lcudnn"]}
EXACT = [GPUGAP, "fix", "pool,plans,copies", "--"]
TIMED = ["conjugate_gradients", "bands", "pipeline", "spectral", "resident_water"]
AT_ONCE = 4


def build(names: Sequence[str]) -> None:
    """With a static CUDA runtime, as is nvcc's default."""
    BINARIES.mkdir(exist_ok=True)
    for name in names or FIXABLE:
        source = ROOT / "benchmarks" / "fixable" / f"{name}.cu"
        flags = ["-std=c++20", "-O2", ARCHITECTURE, "-Werror=all-warnings"]
        output_of(["nvcc", *flags, source, "-o", BINARIES / name, *FIXABLE[name]])


def saves(names: Sequence[str], results: Path = Path()) -> None:
    """Leaves the results files in `results`."""
    rows = []
    for name in names or FIXABLE:
        file = results.resolve() / f"{name}.h5"
        with tempfile.TemporaryDirectory() as folder:
            told = output_of(
                [GPUGAP, "tune", "--force", "-o", file, "--", BINARIES / name], Path(folder)
            )
        print(told, flush=True)
        written, *tries = runs_in(file)
        # The fix alone: later tries add other settings to it.
        fixed = next(
            (run["wall_s"] for run in tries if "fix_" in run["name"] and run["wall_s"]),
            written["wall_s"],
        )
        mended = statistics.median(seconds_of([BINARIES / name, "mended"]) for _ in range(3))
        before = written["wall_s"]
        figures = [before, fixed, mended, before / fixed, (before - fixed) / (before - mended)]
        rows.append([name, *(f"{each:.2f}" for each in figures)])
    print_table(
        ["program", "as written, s", "fixed, s", "mended, s", "speed", "of the source's saving"],
        rows,
    )


def run(program: Program, prefix: Sequence[object]) -> tuple[list[str], str, float]:
    """Its answer, what the fixes said, and its time."""
    launcher = mpirun(program.ranks, "--bind-to", "none") if program.ranks > 1 else []
    variables = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    if not program.command:
        variables["OMP_NUM_THREADS"] = "2"
    with tempfile.TemporaryDirectory() as name:
        start = time.perf_counter()
        done = run_or_exit([*launcher, *prefix, *program.words("gpu")], Path(name), variables)
        seconds = time.perf_counter() - start
        answer = sorted(done.stdout.splitlines())
        if program.command:
            # The energies of mdrun's first step. Later ones differ from run to run.
            log = (Path(name) / "md.log").read_text()
            answer = log.split("Energies (kJ/mol)")[1].splitlines()[1:3]
    return answer, "; ".join(re.findall(r"gpugap: (.*: \d.*)", done.stderr)), seconds


def sameness(program: Program) -> list[str]:
    try:
        (bare, _, _), (fixed, said, _) = run(program, []), run(program, EXACT)
        outcome = "same" if bare else "prints nothing"
        if fixed != bare:
            again = run(program, [])[0]
            outcome = f"{'DIFFERS' if again == bare else 'varies'}: {bare} {again} {fixed}"
    except SystemExit as failure:
        outcome, said = f"FAILED: {failure}", ""
    print(program.name, outcome, said, sep=" | ", flush=True)
    return [program.name, outcome.split(":")[0]]


def same(names: Sequence[str]) -> None:
    """Several at once, so the fixes also meet each other on the GPU."""
    with ThreadPoolExecutor(min(AT_ONCE, len(os.sched_getaffinity(0)))) as pool:
        outcomes = [outcome for _, outcome in pool.map(sameness, programs(names))]
    print_table(
        ["output", "programs"],
        [[each, str(outcomes.count(each))] for each in sorted(set(outcomes))],
    )


def cost(names: Sequence[str]) -> None:
    rows = []
    for program in programs(names or TIMED):
        turns = [(run(program, [])[2], run(program, EXACT)[2]) for _ in range(3)]
        bare, fixed = map(sorted, zip(*turns, strict=True))
        spans = [f"{times[0]:.2f} to {times[-1]:.2f}" for times in (bare, fixed)]
        rows.append([program.name, *spans, f"{fixed[1] / bare[1]:.3f}"])
    print_table(["program", "bare, s", "with the fixes, s", "median over bare"], rows)


ACTIONS: dict[str, Callable[[Sequence[str]], None]] = {
    "build": build,
    "saves": saves,
    "same": same,
    "cost": cost,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=list(ACTIONS))
    parser.add_argument("programs", nargs="*")
    given = parser.parse_args()
    ACTIONS[given.action](given.programs)
