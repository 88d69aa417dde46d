"""Whether gpugap names the fault of each program in benchmarks/corpus, and no other.

build compiles them, record traces them on a GPU node, and score reads the traces anywhere.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus_programs import Program, programs
from harness import GPUGAP, Json, mpirun, output_of, print_table, runs_in


def trace(program: Program, device: str, cores: Sequence[int], file: Path, *flags: str) -> None:
    launcher = mpirun(program.ranks, "--bind-to", "none") if program.ranks > 1 else []
    command = ["taskset", "-c", ",".join(map(str, cores)), *launcher]
    command += [GPUGAP, "trace", "--force", "-o", file, *flags, "--", *program.words(device)]
    with tempfile.TemporaryDirectory() as folder:
        # No run may find the kernels that an earlier one compiled.
        variables = {"CUPY_CACHE_DIR": folder, "TRITON_CACHE_DIR": folder}
        if flags:  # As the diagnosis of a JAX program asks.
            variables["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        if not program.command:
            variables["OMP_NUM_THREADS"] = str(max(len(cores) // program.ranks, 1))
        try:
            output_of(["timeout", 60, *command], Path(folder), variables)
        except SystemExit as failure:
            print(failure, flush=True)


def asks_for_counters(file: Path) -> bool:
    return file.exists() and "--metrics" in (runs_in(file)[0]["diagnosis"]["command"] or "")


def record(chosen: Sequence[Program], folder: Path) -> None:
    """The CPU twins run meanwhile, on the other half of the cores."""
    folder.mkdir(exist_ok=True)
    cores = sorted(os.sched_getaffinity(0))
    first, second = cores[: len(cores) // 2], cores[len(cores) // 2 :]
    with ThreadPoolExecutor(1) as twins:
        for program in chosen:
            if program.twin:
                twins.submit(trace, program, "cpu", second, folder / f"{program.name}-cpu.h5")
            file = folder / f"{program.name}-gpu.h5"
            trace(program, "gpu", first, file)
            if asks_for_counters(file):
                counted = folder / f"{program.name}-counters.h5"
                trace(program, "gpu", first, counted, "--metrics", "flops,bytes")


def first_finding(program: Program, folder: Path, with_twin: bool) -> str | None:
    """As a user would get it, who takes the second trace where the diagnosis asks for one."""
    for kind in "gpu", "counters":
        file = next(folder.glob(f"{program.name}-{kind}.h5*"), None)
        if file is None:
            if kind == "gpu":
                return "(no trace)"
            break
        result: Json = runs_in(file)[0]
        if result["status"] != "ok":
            return "(failed)"
        if with_twin:
            twin = next(folder.glob(f"{program.name}-cpu.h5*"))
            verdicts = output_of([GPUGAP, "compare", twin, file, "--format", "json"])
            result = json.loads(verdicts)["comparisons"][0]
        if "--metrics" not in (result["diagnosis"]["command"] or ""):
            break
    return str(result["findings"][0]["id"]) if result["findings"] else None


def score(chosen: Sequence[Program], folder: Path, each_program: bool = True) -> None:
    rows, totals = [], []
    for name in dict.fromkeys(program.set for program in chosen):
        right, right_alone, alarms = [], [], []
        for program in [each for each in chosen if each.set == name]:
            alone = first_finding(program, folder, with_twin=False)
            found = first_finding(program, folder, with_twin=True) if program.twin else alone
            if program.cause:
                right.append(found == program.cause)
                right_alone.append(alone == (program.cause_alone or program.cause))
            else:
                alarms.append(bool(found or alone))
            cells = [program.cause, found, alone]
            rows.append([program.name, name, *(cell or "-" for cell in cells)])
        totals.append([name, *(f"{sum(x)} of {len(x)}" for x in (right, right_alone, alarms))])
    if each_program:
        print_table(["program", "set", "planted", "first finding", "without its CPU run"], rows)
    print_table(["set", "right first cause", "without CPU runs", "healthy, with a finding"], totals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["build", "record", "score"])
    parser.add_argument("names", nargs="*", help="programs or sets; by default all")
    parser.add_argument("--traces", type=Path, default=Path("corpus-traces"))
    arguments = parser.parse_args()
    chosen = programs(arguments.names)
    if arguments.action == "build":
        for program in chosen:
            program.build()
    else:
        (record if arguments.action == "record" else score)(chosen, arguments.traces.resolve())


if __name__ == "__main__":
    main()
