#!/usr/bin/env python3
"""Compares gpugap tune with a grid of mdrun's layouts, on one GPU and 16 cores: tune_study.py TPR

The results files are left in the current directory.
"""

import re
import shlex
import shutil
import statistics
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from harness import GPUGAP, output_of, print_table, runs_in

STARTS = {
    "one_thread": "gmx mdrun -ntmpi 1 -ntomp 1 -nb gpu -pme cpu",
    "16_ranks": "gmx mdrun -ntmpi 16 -ntomp 1 -nb gpu -pme cpu",
}
FINALISTS, TURNS = 5, 3


def layout(ranks: int, threads: int, on_gpu: str, every: int = 100, graphs: bool = False) -> str:
    tasks = [f"-{task} {'gpu' if task in on_gpu else 'cpu'}" for task in ("nb", "pme", "update")]
    pme_rank = " -npme 1" if ranks > 1 and "pme" in on_gpu else ""
    return (
        f"{'GMX_CUDA_GRAPH=1 ' * graphs}gmx mdrun -ntmpi {ranks} -ntomp {threads} -pin on "
        f"{' '.join(tasks)}{pme_rank} -nstlist {every}"
    )


def grid() -> list[str]:
    shapes = [(1, 16), (1, 8), (2, 8), (4, 4), (8, 2), (16, 1)]
    wide = product(shapes, ("nb", "nb pme", "nb pme update"))
    deep = product((16, 8, 4), (100, 200, 300, 400), (False, True))
    lines = [layout(1, threads, "nb pme update", every, graphs) for threads, every, graphs in deep]
    lines += [layout(*shape, on_gpu) for shape, on_gpu in wide]
    return list(dict.fromkeys(lines))


def ns_per_day(line: str, folder: Path, seconds: float) -> float:
    """By mdrun's own figure, for the second half of the time."""
    cut = f"-nsteps -1 -maxh {seconds / 3600:.6f} -resethway -notunepme -noconfout"
    output_of(["env", "GMX_MAXBACKUP=-1", *shlex.split(f"{line} {cut}")], folder)
    found = re.search(r"Performance: +(\S+)", (folder / "md.log").read_text())
    assert found, line
    print(f"{found[1]} ns/day: {line}", file=sys.stderr)
    return float(found[1])


def tune(start: str, folder: Path, results: Path) -> tuple[str, int, float]:
    """The best line, the tries, and the seconds that they took."""
    began = time.perf_counter()
    options = ["-o", results, "--force", "--budget", "180s", "--"]
    print(output_of([GPUGAP, "tune", *options, *start.split()], folder), flush=True)
    seconds = time.perf_counter() - began
    runs = runs_in(results)
    return (runs[0]["diagnosis"]["command"] or start).splitlines()[-1], len(runs) - 1, seconds


def main(tpr: Path, folder: Path) -> None:
    shutil.copy(tpr, folder / "topol.tpr")
    tuned = {name: tune(start, folder, Path.cwd() / f"{name}.h5") for name, start in STARTS.items()}
    speeds = {line: ns_per_day(line, folder, 1.5) for line in grid()}
    finalists = sorted(speeds, key=speeds.__getitem__)[-FINALISTS:]
    turns: dict[str, list[float]] = {line: [] for line in finalists}
    turns |= {line: [] for line, _, _ in tuned.values()}
    for _, line in product(range(TURNS), turns):
        turns[line].append(ns_per_day(line, folder, 2))
    speed = {line: statistics.median(each) for line, each in turns.items()}
    best = max(finalists, key=speed.__getitem__)
    print(f"The best of {len(speeds)} layouts, at {speed[best]:.0f} ns/day: {best}\n")
    print_table(
        ["start", "tries", "seconds", "ns/day", "over the grid's best", "line"],
        [
            [
                name,
                str(tries),
                f"{seconds:.0f}",
                f"{speed[line]:.0f}",
                f"{speed[line] / speed[best]:.3f}",
                line,
            ]
            for name, (line, tries, seconds) in tuned.items()
        ],
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1]), Path(name))
