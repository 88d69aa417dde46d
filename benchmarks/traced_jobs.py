"""The real programs that the tracer is measured on.

GROMACS needs a run input, named by GPUGAP_TPR.
"""

import contextlib
import importlib.util
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness import CORES, GPUGAP, ROOT, has_gpu, mpirun

DATA = ROOT / "tests" / "data"
TPR = os.environ.get("GPUGAP_TPR", "")
TRACER: list[object] = [GPUGAP, "trace", "-o", "run.h5", "--force", "--"]


@dataclass
class Job:
    command: list[object]
    can_run: bool
    ranks: int = 1
    threads: int = 1
    # A timer in its log, and the function that it times. A script prints its functions' times.
    timers: dict[str, str] = field(default_factory=dict)
    log: str = ""  # Standard output, if empty.

    def under(self, tool: Sequence[object]) -> list[object]:
        launcher = mpirun(self.ranks) if self.ranks > 1 else []
        return ["env", f"OMP_NUM_THREADS={self.threads}", *launcher, *tool, *self.command]


def pw(name: str, ranks: int) -> Job:
    timers = {name: name for name in ("c_bands", "sum_band", "v_of_rho", "init_run")}
    command: list[object] = ["pw.x", "-in", DATA / "pw" / f"{name}.in"]
    return Job(command, bool(shutil.which("pw.x")), ranks, timers=timers)


def gromacs(steps: int, *on_gpu: str) -> Job:
    command: list[object] = ["gmx", "mdrun", "-s", TPR, "-ntmpi", 1, "-nsteps", steps]
    command += ["-notunepme", "-noconfout"]
    for task in "nb", "pme", "update":
        command += [f"-{task}", "gpu" if task in on_gpu else "cpu"]
    timers = {
        "nb": {"Force": "gmx::nonbonded_verlet_t::dispatchNonbondedKernel"},
        "pme": {"PME mesh": "gmx_pme_do"},
        "update": {"Constraints": "gmx::Constraints::Impl::apply"},
        "search": {"Neighbor search": "gmx::nonbonded_verlet_t::constructPairlist"},
    }
    return Job(
        command,
        bool(shutil.which("gmx") and TPR) and (not on_gpu or has_gpu()),
        threads=CORES,
        timers={k: v for task in timers if task not in on_gpu for k, v in timers[task].items()},
        log="md.log",
    )


JOBS = {
    "pw_water": pw("h2o_pbe", 2),
    "pw_silicon": pw("si8", 1),
    "lammps": Job(
        ["lmp", "-in", DATA / "salt.lmp", "-var", "steps", 400, "-log", "none"],
        bool(shutil.which("lmp")),
        ranks=2,
        timers={
            "Pair": "LAMMPS_NS::PairLJCutCoulLong::compute",
            "Kspace": "LAMMPS_NS::PPPM::compute",
        },
    ),
    "numpy": Job([sys.executable, ROOT / "benchmarks" / "numpy_job.py"], True),
    "gromacs_cpu": gromacs(40 * CORES),
    "gromacs_nb": gromacs(2_000, "nb"),
    "gromacs_pme": gromacs(6_000, "nb", "pme"),
    "gromacs_update": gromacs(12_000, "nb", "pme", "update"),
    "pytorch": Job(
        [sys.executable, ROOT / "tests" / "trace" / "training.py", 100],
        importlib.util.find_spec("torchvision") is not None and has_gpu(),
    ),
}


def chosen(names: Sequence[str]) -> dict[str, Job]:
    """Those named, or else all that can run here."""
    if not set(names) <= set(JOBS):
        raise SystemExit(f"The jobs are {', '.join(JOBS)}.")
    return {name: JOBS[name] for name in names or JOBS if names or JOBS[name].can_run}


@contextlib.contextmanager
def job_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        pseudo = os.environ.get("ESPRESSO_PSEUDO", "/usr/share/espresso/pseudo")
        (Path(name) / "pseudo").symlink_to(pseudo)
        yield Path(name)
