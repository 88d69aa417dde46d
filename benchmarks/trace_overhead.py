#!/usr/bin/env python3
"""Times real programs, bare and traced: trace_overhead.py [REPEATS [JOB]...]."""

import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

from harness import print_table, runs_in, seconds_of, stated_overhead
from traced_jobs import JOBS, TRACER, Job, chosen, job_folder


def measure(folder: Path, job: Job, repeats: int) -> list[str]:
    ways = [[], TRACER]
    pairs = []
    stated = []
    for repeat in range(repeats):
        pair = [0.0, 0.0]
        for way in repeat % 2, 1 - repeat % 2:
            pair[way] = seconds_of(job.under(ways[way]), folder)
        pairs.append(pair)
        (run,) = runs_in(folder / "run.h5")
        stated.append(stated_overhead(run))
    ratios = sorted(traced / bare for bare, traced in pairs)
    return [
        str(sum(row["calls"] or 0 for row in run["routines"] if not row["parent"])),
        f"{statistics.median(bare for bare, _ in pairs):.2f}",
        f"{statistics.median(ratios):.3f} ({ratios[0]:.3f} to {ratios[-1]:.3f})",
        f"{statistics.median(stated):.3f}",
    ]


def report(repeats: int, names: Sequence[str]) -> None:
    with job_folder() as folder:
        rows = [[name, *measure(folder, JOBS[name], repeats)] for name in names]
    print_table(["job", "calls a rank", "bare, s", "traced over bare", "it reports"], rows)


if __name__ == "__main__":
    report(int(sys.argv[1]) if len(sys.argv) > 1 else 9, list(chosen(sys.argv[2:])))
