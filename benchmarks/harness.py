"""What the benchmarks share: starting gpugap and its peers, and printing a table."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("GPUGAP_BUILD", ROOT / "build")).resolve()
GPUGAP = BUILD / "bin" / "gpugap"
PEERS = BUILD / "libexec" / "gpugap"
CORES = len(os.sched_getaffinity(0))

Json = dict[str, Any]


def run_or_exit(
    command: Sequence[object], folder: Path | None = None, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    done = subprocess.run(
        words, cwd=folder, env={**os.environ, **(env or {})}, capture_output=True, text=True
    )
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done


def output_of(
    command: Sequence[object], folder: Path | None = None, env: Mapping[str, str] | None = None
) -> str:
    return run_or_exit(command, folder, env).stdout


def seconds_of(command: Sequence[object], folder: Path | None = None) -> float:
    start = time.perf_counter()
    output_of(command, folder)
    return time.perf_counter() - start


def median_seconds(call: Callable[[], object]) -> float:
    """Of a call on the host, after a warm-up: at least five samples and half a second."""
    call()
    samples: list[float] = []
    while len(samples) < 5 or sum(samples) < 0.5:
        start = time.perf_counter()
        call()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def in_turns(ways: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Each way's median. They take turns, since a machine's speed drifts."""
    times = [{name: way() for name, way in ways.items()} for _ in range(rounds)]
    return {name: statistics.median(each[name] for each in times) for name in ways}


def speed_rows(work: str, times: Mapping[str, float]) -> list[list[str]]:
    own = times["gpugap"]
    return [
        [work, peer, f"{1e3 * own:.3g}", f"{1e3 * seconds:.3g}", f"{seconds / own:.2f}"]
        for peer, seconds in times.items()
        if peer != "gpugap"
    ]


SPEED_HEADER = ["work", "peer", "gpugap, ms", "peer, ms", "speed over the peer's"]


def has_gpu() -> bool:
    listing = ["nvidia-smi", "-L"]
    return (
        bool(shutil.which(listing[0]))
        and not subprocess.run(listing, capture_output=True).returncode
    )


def mpirun(ranks: int, *options: str) -> list[object]:
    return [ROOT / "tests" / "on_loopback", "mpirun", "-n", ranks, *options]


def runs_in(file: Path) -> list[Json]:
    runs: list[Json] = json.loads(output_of([GPUGAP, "show", file, "--format", "json"]))["runs"]
    return runs


def stated_overhead(trace: Json) -> float:
    """As a ratio of traced to bare."""
    return float(trace["wall_s"] / (trace["wall_s"] - trace["details"]["overhead_s"]))


def run_case(text: str, launcher: Sequence[object], *options: str) -> list[Json]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "case.toml").write_text(text)
        output_of([*launcher, GPUGAP, "run", "case.toml", *options], folder)
        return runs_in(folder / "case.h5")


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)
