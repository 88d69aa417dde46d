#!/usr/bin/env python3
"""Holds the traces of real programs against their own timers and perf: trace_names.py [JOB]..."""

import collections
import re
import shutil
import sys
from pathlib import Path

import h5py
from harness import Json, output_of, print_table, runs_in
from traced_jobs import TRACER, Job, chosen, job_folder


def seconds_under(function: str, file: Path) -> float:
    """In a function and all that it calls, by the flame graph."""
    with h5py.File(file) as results:
        paths = results["runs/000000/call_paths"]
        boxes = zip(paths["name"].asstr(), paths["seconds"], strict=True)
        return float(sum(seconds for name, seconds in boxes if name == function))


def own_timers(folder: Path, job: Job, output: str) -> dict[str, float]:
    if not job.timers:
        return {name: float(time) for name, time in map(str.split, output.splitlines())}
    (folder / "output").write_text(output)
    (log,) = runs_in(folder / (job.log or "output"))
    seconds = {row["name"]: row["wall_s"] for row in log["routines"]}
    return {function: seconds[timer] for timer, function in job.timers.items()}


def shares_by_perf(folder: Path, job: Job) -> dict[str, float]:
    """Each symbol's own share. Unlike a row, that leaves out libm and malloc."""
    output_of(job.under(["perf", "record", "-e", "cpu-clock", "-o", "perf.data", "--"]), folder)
    report = output_of(["perf", "report", "-i", "perf.data", "--stdio", "--sort", "symbol"], folder)
    shares: dict[str, float] = collections.defaultdict(float)
    for percent, symbol in re.findall(r"([\d.]+)% +\[\.\] (\S+)", report):
        shares[symbol.split(".")[0].strip("_").replace("_MOD_", "::")] += float(percent) / 100
    return shares


def largest_rows(run: Json) -> dict[str, float]:
    rows = [row for row in run["routines"] if row["parent"] == "host"]
    rows.sort(key=lambda row: -row["wall_s"])
    return {row["name"]: row["wall_s"] / run["wall_s"] for row in rows[:5]}


def measure(folder: Path, name: str, job: Job) -> None:
    output = output_of(job.under(TRACER), folder)
    (run,) = runs_in(folder / "run.h5")
    whole = run["wall_s"]
    print(f"{name}: {run['unexplained_s'] / whole:.1%} of {whole:.2f} s has no name\n")
    shares = [
        (function, "its timer", seconds_under(function, folder / "run.h5") / whole, seconds / whole)
        for function, seconds in own_timers(folder, job, output).items()
    ]
    if job.command[0] == "pw.x" and job.ranks == 1 and shutil.which("perf"):
        by_perf = shares_by_perf(folder, job)
        shares += [(row, "perf", own, by_perf[row]) for row, own in largest_rows(run).items()]
    print_table(
        ["function", "peer", "traced", "by the peer", "points apart"],
        [[*row, f"{a:.1%}", f"{b:.1%}", f"{100 * (a - b):+.1f}"] for *row, a, b in shares],
    )


def main() -> None:
    with job_folder() as folder:
        for name, job in chosen(sys.argv[1:]).items():
            measure(folder, name, job)


if __name__ == "__main__":
    main()
