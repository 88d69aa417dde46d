"""The programs of benchmarks/corpus: what each is, and how it is built and started."""

import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import tomllib
from harness import BUILD, ROOT, has_gpu, output_of

SETS = ("tuning", "held_out", "held_out_2")
BINARIES = BUILD / "corpus"
ARCHITECTURE = "-arch=native" if has_gpu() else "-arch=sm_90"
OFFLOAD = [
    *("-foffload=nvptx-none", "-foffload-options=nvptx-none=-misa=sm_80", "-foffload-options=-lm"),
    *("-fcf-protection=none", "-fno-stack-protector", "-no-pie"),
]


@dataclass
class Program:
    name: str
    set: str
    source: str = ""
    command: str = ""
    twin: bool | str = False
    cause: str | None = None
    cause_alone: str | None = None
    ranks: int = 1
    libraries: list[str] = field(default_factory=list)
    report: str = ""

    @property
    def path(self) -> Path:
        return ROOT / "benchmarks" / "corpus" / self.set / self.source

    def build(self) -> None:
        BINARIES.mkdir(exist_ok=True)
        binary = BINARIES / self.name
        links = [f"-l{library}" for library in [*self.libraries, "m"]]
        if self.path.suffix == ".cu":
            nvcc = ["nvcc", "-std=c++20", "-O2", ARCHITECTURE, "-cudart=shared"]
            nvcc += ["-Werror=all-warnings", "-Xcompiler=-fopenmp,-Wall,-Werror"]
            if self.ranks > 1:
                nvcc += ["-ccbin=mpicxx", "-DOMPI_SKIP_MPICXX"]
            output_of([*nvcc, self.path, "-o", binary, *links])
        elif self.path.suffix == ".c":
            gcc = ["gcc", "-O2", "-Wall", "-Werror", self.path, *links, "-o"]
            directives = "-fopenacc" if "pragma acc" in self.path.read_text() else "-fopenmp"
            output_of([*gcc, binary, directives, *OFFLOAD])
            if self.twin:
                output_of([*gcc, f"{binary}-cpu", "-fopenmp", "-foffload=disable"])

    def words(self, device: str) -> list[object]:
        if self.command:
            line = self.command if device == "gpu" else str(self.twin)
            return [os.path.expandvars(word) for word in shlex.split(line)]
        if self.path.suffix == ".c":
            return [BINARIES / (self.name if device == "gpu" else f"{self.name}-cpu")]
        start = [sys.executable, self.path] if self.path.suffix == ".py" else [BINARIES / self.name]
        return [*start, *(["cpu"] if device == "cpu" else [])]


def programs(chosen: Sequence[str] = ()) -> list[Program]:
    """Those named, or in a set that is named, or else all."""
    every = [
        Program(name, each, **keys)
        for each in SETS
        for file in (ROOT / "benchmarks" / "corpus" / each).glob("programs.toml")
        for name, keys in tomllib.loads(file.read_text()).items()
    ]
    if unknown := set(chosen) - {*SETS, *(program.name for program in every)}:
        raise SystemExit(f"The corpus has no {', '.join(sorted(unknown))}.")
    return [each for each in every if not chosen or {each.name, each.set} & set(chosen)]
