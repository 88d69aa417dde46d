#!/usr/bin/env python3
"""Plants one known cause at a time in real runs, and counts how often it is the first finding.

A second launch repeats every run, and each remedy that a finding quotes.
"""

import argparse
import json
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path
from random import Random

from harness import GPUGAP, Json, mpirun, output_of, print_table, runs_in
from planted_causes import CAUSES, Cause

SIZES = 3
COLUMNS = {
    "first": ("costly", "first finding, where it costs a fifth"),
    "alarm": ("healthy", "healthy runs with a finding"),
    "tie": ("repeated", "a second launch ties"),
    "alone": ("remedies", "savings within 15%, with the remedy rerun"),
    "holds": ("pairs", "with the slow run rerun too"),
}


def launch(file: Path, workload: str, variants: dict[str, Json], *options: str) -> dict[str, Json]:
    if not file.exists():
        lines = [f"workload = '{workload}'", "[parameters]", "max_seconds = 0.15"]
        for name, keys in variants.items():
            lines += ["[[variant]]", f"name = {json.dumps(name)}"]
            lines += [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
        case = file.with_suffix(".toml")
        case.write_text("\n".join(lines))
        output_of([*mpirun(4, "--bind-to", "none"), GPUGAP, "run", case, "-o", file, *options])
    return {run["id"]: run for run in runs_in(file)}


def draw_variants(cause: Cause, seed: int) -> dict[str, Json]:
    random = Random(f"{cause.finding} {seed}")
    variants = {}
    for size in range(SIZES):
        healthy, plant = cause.draw(random)
        variants[f"healthy_{size}"] = healthy | {"seed": 1 + size}
        variants[f"planted_{size}"] = variants[f"healthy_{size}"] | plant
    return {f"{cause.finding}_{name}": keys for name, keys in variants.items()}


def cost_of(planted: Json, healthy: Json) -> float:
    """As a share of the planted run's time. A program of one pass takes its set-up."""
    seconds = planted["setup_s"] if planted["parameters"]["passes"] == 1 else planted["wall_s"]
    return float(1 - healthy["wall_s"] / seconds)


def quoted_tries(run: Json) -> list[str]:
    return [each["remedy"]["run"] for each in run["findings"] if each["remedy"]["run"]]


def study(folder: Path, causes: list[Cause], seed: int) -> dict[str, Counter[str]]:
    workload = causes[0].workload
    variants = {name: keys for cause in causes for name, keys in draw_variants(cause, seed).items()}
    files = folder / f"{workload}.h5", folder / f"{workload}-again.h5"
    first = launch(files[0], workload, variants)
    tries = {each: f"try_{i}" for i, each in enumerate(first) if first[each]["remedy_of"]}
    quoted = [each for name in variants for each in quoted_tries(first[name])]
    reruns = {tries[each]: first[each]["parameters"] for each in quoted}
    second = launch(files[1], workload, variants | reruns, "--no-remedies")
    compared = output_of([GPUGAP, "compare", *files, "--baseline", files[0], "--format", "json"])
    outcomes = {
        each["candidate"].split(":")[-1]: each for each in json.loads(compared)["comparisons"]
    }

    counts: dict[str, Counter[str]] = {cause.finding: Counter() for cause in causes}

    def count(name: str, column: str, hit: bool, news: str | None) -> None:
        counts[name.rsplit("_", 2)[0]].update({COLUMNS[column][0]: 1, column: int(hit)})
        if news:
            print(f"{name}: {news}")

    for name in variants:
        run, found = first[name], [each["id"] for each in first[name]["findings"]]
        if "_healthy_" in name:
            count(name, "alarm", bool(found), f"found {found}" if found else None)
        elif cost_of(run, first[name.replace("_planted_", "_healthy_")]) > 0.2:
            right = found[:1] == [name.rsplit("_", 2)[0]]
            count(name, "first", right, None if right else f"found {found}")
        tie = outcomes[name]["outcome"] == "tie"
        count(name, "tie", tie, None if tie else f"again {outcomes[name]['ratio']:.2f}x")
        for each in quoted_tries(run):
            saving = run["wall_s"] - first[each]["wall_s"]
            for column, slow in ("alone", run), ("holds", second[name]):
                ratio = (slow["wall_s"] - second[tries[each]]["wall_s"]) / saving
                holds = abs(ratio - 1) <= 0.15
                news = f"the saving is {ratio:.2f}x ({COLUMNS[column][1]})"
                count(name, column, holds, None if holds else news)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without", nargs="+", default=[], metavar="FINDING")
    parser.add_argument("--folder", type=Path, help="keeps the results; those there are not redone")
    options = parser.parse_args()
    counts: dict[str, Counter[str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        wanted = [cause for cause in CAUSES if cause.finding not in options.without]
        for _, causes in groupby(wanted, lambda cause: cause.workload):
            counts |= study(options.folder or Path(scratch), list(causes), options.seed)
    counts["all"] = sum(counts.values(), Counter())
    rows = [
        [name, *(f"{each[column]} of {each[whole]}" for column, (whole, _) in COLUMNS.items())]
        for name, each in counts.items()
    ]
    print_table(["cause", *(title for _, title in COLUMNS.values())], rows)


if __name__ == "__main__":
    main()
