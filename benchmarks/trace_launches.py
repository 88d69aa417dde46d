#!/usr/bin/env python3
"""Times three kernels, launched millions of times, bare and under `gpugap trace`.

It needs the tests' programs. The peers are CUPTI alone, and Nsight Systems if `nsys` is on PATH.
"""

import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import GPUGAP, PEERS, print_table, run_or_exit, runs_in, seconds_of, stated_overhead

PROGRAM = PEERS / "traced_launches"
# The kernels' lengths on an H100 or H200.
SHORT, LONG = 600, 9000
HEADER = ["way", "the launches", "the whole command"]
CUPTI_ALONE: list[object] = ["env", f"CUDA_INJECTION64_PATH={PEERS / 'libcupti_peer.so'}"]


def tracer(folder: Path, *options: str) -> list[object]:
    return [GPUGAP, "trace", "-o", folder / "run.h5", "--force", *options, "--"]


def loop_and_whole_seconds(command: list[object]) -> tuple[float, float]:
    """The program's own time for its launches, and the command's."""
    start = time.perf_counter()
    done = run_or_exit(command)
    whole = time.perf_counter() - start
    loop = re.search(r"loop ([0-9.]+)", done.stderr + done.stdout)
    if not loop:
        raise SystemExit(f"{command[0]} printed no loop time:\n{done.stderr[-2000:]}")
    print(f"{command[0]}: {loop[1]} s of {whole:.2f} s", file=sys.stderr)
    return float(loop[1]), whole


def nsight_systems(folder: Path) -> dict[str, list[object]]:
    options = ["-t", "cuda", "-s", "none", "-f", "true", "-o", folder / "nsys"]
    return {"Nsight Systems": ["nsys", "profile", *options]} if shutil.which("nsys") else {}


def overheads(
    folder: Path, rounds: int, length: int, repeats: int, others: dict[str, list[object]]
) -> list[list[str]]:
    """The ways take turns, since the host's speed drifts."""
    ways = {"bare": [], "gpugap trace": tracer(folder), **others}
    turns = []
    stated = []
    for _ in range(repeats):
        turns.append(
            {
                name: loop_and_whole_seconds([*way, PROGRAM, rounds, length])
                for name, way in ways.items()
            }
        )
        (run,) = runs_in(folder / "run.h5")
        stated.append(stated_overhead(run))
    (kernels,) = [row for row in run["routines"] if row["name"] == "kernel"]
    print(
        f"{kernels['calls']} launches of {1e6 * kernels['gpu_s'] / kernels['calls']:.1f} us; "
        f"the runs report {statistics.median(stated):.3f}x"
    )

    def over_bare(name: str, which: int) -> str:
        own, bare = (
            statistics.median(turn[way][which] for turn in turns) for way in (name, "bare")
        )
        return f"{own:.2f} s, {own / bare:.3f}x"

    return [[name, over_bare(name, 0), over_bare(name, 1)] for name in ways]


def accuracy(folder: Path, rounds: int, length: int) -> list[list[str]]:
    kernels = []
    for options in [], ["--every-launch"]:
        seconds_of([*tracer(folder, *options), PROGRAM, rounds, length, "drift"])
        (run,) = runs_in(folder / "run.h5")
        kernels.append({row["name"]: row for row in run["routines"] if row["parent"] == "kernel"})
    return [
        [
            name,
            f"{row['details']['timed_launches']} of {row['calls']}",
            f"{row['gpu_s'] / kernels[1][name]['gpu_s'] - 1:+.2%}",
            f"{row['details']['gpu_error_s'] / row['gpu_s']:.2%}",
        ]
        for name, row in kernels[0].items()
    ]


def counters(folder: Path, rounds: int, length: int) -> list[list[str]]:
    command = [PROGRAM, rounds, length]
    bare = seconds_of(command)
    traced = seconds_of([*tracer(folder, "--metrics", "flops,bytes"), *command])
    print(f"--metrics: {traced:.2f} s against {bare:.2f} s, {traced / bare:.3f}x")
    (run,) = runs_in(folder / "run.h5")
    return [
        [row["name"], str(row["details"]["counter_samples"]), f"{counted / known:.4f}"]
        for row in run["routines"]
        if (counted := row["details"].get("flops_per_launch"))
        for known in [128 * length * (2 if row["name"].startswith("first") else 1)]
    ]


def main() -> None:
    parts = sys.argv[1:] or ["short", "nsys", "long", "drift", "metrics", "long-metrics"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "short" in parts:
            print_table(HEADER, overheads(folder, 100_000, SHORT, 7, {"CUPTI alone": CUPTI_ALONE}))
        if "nsys" in parts:
            print_table(HEADER, overheads(folder, 670_000, SHORT, 1, nsight_systems(folder)))
        if "long" in parts:
            print_table(HEADER, overheads(folder, 15_000, LONG, 7, {}))
        if "drift" in parts:
            for size in (200_000, SHORT), (20_000, LONG):
                print_table(
                    ["kernel", "timed", "against every launch", "stated"], accuracy(folder, *size)
                )
        for part, size in ("metrics", (2_300_000, SHORT)), ("long-metrics", (440_000, LONG)):
            if part in parts:
                print_table(
                    ["kernel", "samples", "FLOP over the known count"], counters(folder, *size)
                )


if __name__ == "__main__":
    main()
