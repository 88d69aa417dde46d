"""What the tests of `gpugap trace` share."""

import h5py
import pytest
from helpers import BUILD, GPUGAP, ON_LOOPBACK, ROOT, by, show, start

PROGRAMS = BUILD / "libexec" / "gpugap"
HOST = PROGRAMS / "traced_host"
SOURCES = ROOT / "tests" / "trace"
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def built(name):
    program = PROGRAMS / f"traced_{name}"
    if not program.exists():
        pytest.skip(f"this build has no {program.name}")
    return program


def mpirun(ranks):
    return [ON_LOOPBACK, "mpirun", "-n", ranks]


def by_rank(file, table, routine):
    with h5py.File(file) as results:
        run = results["runs/000000"]
        column = list(run["routines/name"].asstr()).index(routine)
        return list(run["by_rank"][table][:, column])


def compile_c(folder, name, text, *flags):
    (folder / f"{name}.c").write_text(text)
    start("cc", f"{name}.c", "-o", name, *flags, cwd=folder)
    return folder / name


def compile_source(folder, source, *flags, name=None, compiler="cc"):
    """A program of tests/trace, optimised as users' are."""
    program = folder / (name or source.split(".")[0])
    start(compiler, "-O2", SOURCES / source, "-o", program, *flags, cwd=folder)
    return program


class Trace:
    """Runs a command under the tracer, and reads the result."""

    def __init__(
        self, folder, *command, options=(), ranks=None, under=(), name="run", env=None, **more
    ):
        self.file = folder / f"{name}.h5"
        words = [GPUGAP, "trace", "-o", self.file, *options, "--", *command]
        launcher = mpirun(ranks) if ranks else under
        self.done = start(*launcher, *words, cwd=folder, env={**ONE_THREAD, **(env or {})}, **more)
        (self.run,) = show(self.file)
        self.rows = by("key", self.run["routines"])

    def calls(self, *names):
        return [self.rows[name]["calls"] for name in names]

    def named(self, part):
        (row,) = [
            row
            for name, row in self.rows.items()
            if part in name and not {"shape", "samples"} & set(row["details"])
        ]
        return row

    def children(self, key):
        return {row["name"]: row for row in self.rows.values() if row["parent"] == key}

    def own_timers(self):
        """What the program printed, as lines of a name and its seconds."""
        return {name: float(time) for name, time in map(str.split, self.done.stdout.splitlines())}

    def assert_near(self, key, seconds):
        """Within twice the stated error, which chance exceeds once in 15,000 times."""
        row = self.rows[key]
        assert row["wall_s"] == pytest.approx(
            seconds, abs=2 * row["details"]["error_s"] + 0.02
        ), key

    def unnamed_share(self):
        return self.run["unexplained_s"] / self.run["wall_s"]

    def shapes(self, call):
        rows = [row for row in self.rows.values() if row["parent"] == call]
        return {row["details"]["shape"]: row["calls"] for row in rows}

    def unseen(self):
        return " ".join(self.run["details"].get("unseen", []))

    def assert_one_timeline(self):
        top = [row for row in self.rows.values() if not row["parent"] and row["wall_s"] is not None]
        assert sum(row["wall_s"] for row in top) == pytest.approx(self.run["wall_s"], rel=1e-6)
