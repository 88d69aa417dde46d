import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUGAP_BUILD", ROOT / "build")).resolve()
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
GPUGAP = BUILD / "bin" / "gpugap"
FAKE_GPU_DRIVER = BUILD / "libexec" / "gpugap" / "fake_gpu_driver"
FAKE_NVML = {"LD_LIBRARY_PATH": f"{BUILD / 'fake_nvml'}:{os.environ.get('LD_LIBRARY_PATH', '')}"}
ON_LOOPBACK = ROOT / "tests" / "on_loopback"
INPUTS = ROOT / "inputs"
DATA = ROOT / "tests" / "data"
CPU_TABLE = INPUTS / "logs" / "qe70-vdw-cpu.txt"
GPU_TABLE = INPUTS / "logs" / "qe70-vdw-gpu.txt"
SHARED = ROOT.parent / "shared"
PSEUDO = Path(os.environ.get("ESPRESSO_PSEUDO", "/usr/share/espresso/pseudo"))

SANITIZED = "ASAN_OPTIONS" in os.environ  # It reserves terabytes of addresses.
needs_tracer = pytest.mark.skipif(SANITIZED, reason="the tracer would come ahead of ASan")

needs_lmp = pytest.mark.skipif(shutil.which("lmp") is None, reason="LAMMPS (lmp) is not installed")
needs_shared = pytest.mark.skipif(
    not (SHARED / "logs").is_dir(), reason="the collection of real logs is not beside the checkout"
)


def start(*words, status=0, stdin=None, env=None, cwd=None, timeout=240):
    done = subprocess.run(
        [str(word) for word in words],
        input=stdin or b"",
        capture_output=True,
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=timeout,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stdout + done.stderr
    return done


def gpugap(*words, **options):
    return start(GPUGAP, *words, **options)


def pip_install(source, target):
    offline = "--no-index", "--no-deps", "--no-build-isolation"
    start(sys.executable, "-m", "pip", "install", *offline, "--target", target, source)


def show(*files, **options):
    return json.loads(gpugap("show", *files, "--format", "json", **options).stdout)["runs"]


def compare(*words, **options):
    text = gpugap("compare", *words, "--format", "json", **options).stdout
    return json.loads(text)["comparisons"]


def by(key, items):
    return {item[key]: item for item in items}


def finding_ids(item):
    return [finding["id"] for finding in item["findings"]]


def assert_adds_up(rows, whole):
    assert sum(row["lost_s"] for row in rows) == pytest.approx(whole, rel=1e-9, abs=1e-9)
    assert [row["name"] for row in rows].count("other") == 1
    for row in rows:
        if row["children"]:
            assert_adds_up(row["children"], row["lost_s"])


class Job:
    """A case in a folder of its own. With `fake`, its GPUs are the test double's."""

    def __init__(self, folder):
        self.folder = folder
        self.case = folder / "case.toml"
        self.output = folder / "case.h5"

    def command(self, *words, ranks=1, fake=None):
        program = GPUGAP if fake is None else FAKE_GPU_DRIVER
        launcher = [ON_LOOPBACK, "mpirun", "-n", ranks]
        return [*launcher, program, "run", self.case, "--set", "max_seconds=0.03", *words]

    def run(self, text, *words, ranks=1, fake=None, status=0):
        self.case.write_text(text)
        command = self.command(*words, ranks=ranks, fake=fake)
        self.done = start(*command, status=status, env=fake, cwd=self.folder)
        return by("id", show(self.output)) if self.output.exists() else {}
