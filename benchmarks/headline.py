#!/usr/bin/env python3
"""The README's figures, measured on this GPU node: diagnosis, tuning, and the cost of tracing.

GROMACS is included if gmx is on PATH and GPUGAP_TPR names a run input, and PyTorch if this Python
has torchvision.
"""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import corpus_study
import fix_study
import trace_launches
import trace_overhead
import tune_study
from corpus_programs import Program, programs
from harness import CORES, ROOT, has_gpu, print_table
from traced_jobs import JOBS, TPR

HELD_OUT = programs(["held_out", "held_out_2"])
HAS_GROMACS = JOBS["gromacs_update"].can_run
PAIRS = 3


def diagnosis(folder: Path) -> None:
    print("## Diagnosis: the held-out programs' stored traces\n")
    corpus_study.score(HELD_OUT, ROOT / "tests" / "data" / "corpus", each_program=False)
    print("## Diagnosis: those in CUDA C++, traced here\n")
    in_cuda = [program for program in HELD_OUT if program.source.endswith(".cu")]
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(Program.build, in_cuda))
    corpus_study.record(in_cuda, folder)
    corpus_study.score(in_cuda, folder)


def tuning(folder: Path) -> None:
    print("## Tuning: a program that allocates in its loop\n")
    fix_study.build(["allocating"])
    fix_study.saves(["allocating"], folder)
    if not HAS_GROMACS:
        print("## Tuning: GROMACS is left out, since it needs gmx and GPUGAP_TPR\n")
        return
    print("## Tuning: GROMACS, started with 16 ranks\n")
    job = folder / "gromacs"
    job.mkdir()
    shutil.copy(TPR, job / "topol.tpr")
    tune_study.tune(tune_study.STARTS["16_ranks"], job, folder / "gromacs.h5")


def tracing(folder: Path) -> None:
    print("## The cost of tracing\n")
    trace_overhead.report(PAIRS, [n for n in ("gromacs_update", "pytorch") if JOBS[n].can_run])
    rows = trace_launches.overheads(folder, 100_000, trace_launches.SHORT, PAIRS, {})
    print_table(trace_launches.HEADER, rows)


if __name__ == "__main__":
    if not has_gpu():
        raise SystemExit("headline.py needs a GPU, and nvidia-smi lists none.")
    for part in diagnosis, tuning, tracing:
        with tempfile.TemporaryDirectory() as name:
            part(Path(name))
