"""The results file, as docs/results.md describes it."""

import io
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np
import pandas as pd

from gpugap._journal import gaps_in, may_have_journal, read_journal
from gpugap._seal import check_seal

FORMAT_VERSION = 1


def _typed(dtype: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), dtype)


# The columns that each table always has. Counts and flags can be missing, as times can.
_RUNS = (
    _typed("object", "id name source program version device status reason note")
    | _typed("Int64", "nodes ranks threads cores gpus")
    | _typed("float64", "wall_s setup_s breakdown_s")
    | _typed("boolean", "verified")
    | _typed("object", "remedy_of remedy_after remedy_finding remedy_text")
    | _typed("boolean", "remedy_kept alters_answer")
)
_NAMING = _typed("object", "name kind parent role")
_RANK = {"run": "object", "rank": "Int64"}
_ROUTINES = _RANK | _NAMING | _typed("float64", "calls wall_s gpu_s")
_BREAKDOWN = (
    {"run": "object"}
    | _NAMING
    | _typed("Int64", "calls gpu_calls")
    | _typed("float64", "wall_s cpu_s gpu_s")
)
_RANKS = (
    _RANK | _typed("object", "host cpus gpu_name gpu_uuid") | _typed("Int64", "cores numa_node")
)
_SAMPLES = {"run": "object", "sample": "Int64", "wall_s": "float64"}

Columns = dict[str, Any]


class FormatError(ValueError):
    """The file is not a results file that this version can read."""


@dataclass(frozen=True, eq=False)
class Results:
    """One results file. Times are seconds. The column `run` holds an `id` of `runs`."""

    runs: pd.DataFrame
    """A row for each run, remedies included, with `parameters.KEY` and `details.KEY`."""
    routines: pd.DataFrame
    """A row for each run, rank and routine. A log does not tell ranks apart: its `rank` is NA."""
    breakdown: pd.DataFrame
    """A row for each run and routine: the slowest rank's figures, as `gpugap show` prints them."""
    samples: pd.DataFrame
    """A row for each timed pass."""
    ranks: pd.DataFrame
    """Where each rank of each run ran."""
    job: dict[str, Any]
    """The command, the case and the Slurm job."""
    incomplete: list[str] = field(default_factory=list)
    """What the file lacks, such as the runs that a stopped job never did."""


def load(path: str | os.PathLike[str]) -> Results:
    """Read a results file. Raises OSError if it is unreadable, and FormatError if it is not one."""
    with Path(path).open("rb") as stream:
        if stream.read(4) != b"\x89HDF":
            raise FormatError(
                f"{path}: not a results file; `gpugap import LOG -o FILE.h5` makes one of a log"
            )
        journal, damage = read_journal(path)  # First: a running job may remove it at any moment.
        try:
            with _open(stream) as file:
                version = _attributes(file).get("format_version")
                if version == FORMAT_VERSION:
                    return _read(file, os.fspath(path), journal, damage)
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise FormatError(f"{path}: truncated or damaged: {error}") from error
    if version is None:
        raise FormatError(f"{path}: HDF5, but no gpugap results file: it has no format_version")
    raise FormatError(
        f"{path}: has format version {version}, and this package reads version {FORMAT_VERSION}"
    )


def _open(stream: BinaryIO) -> h5py.File:
    """HDF5 takes no lock on a stream, which parallel file systems often refuse."""
    check_seal(stream)
    return h5py.File(stream, "r")


def _run_groups(file: h5py.File, journal: list[bytes]) -> Iterator[h5py.Group]:
    """The file's runs, and then those that a running or killed job has only in its journal."""
    yield from (group for _, group in sorted(file["runs"].items()))
    for image in journal:
        with h5py.File(io.BytesIO(image), "r") as entry:
            if entry["job"].attrs.get("journal_id") == file["job"].attrs.get("journal_id"):
                yield from entry["runs"].values()


def _read(file: h5py.File, label: str, journal: list[bytes], damage: list[str]) -> Results:
    job = _attributes(file["job"])
    if not may_have_journal(job):
        journal, damage = [], []
    runs, routines, breakdown, samples, ranks = [], [], [], [], []
    ids = set()
    for group in _run_groups(file, journal):
        run = _attributes(group)
        if run["id"] in ids:
            continue
        ids.add(run["id"])
        for part in "parameters", "details":
            run |= {f"{part}.{name}": value for name, value in _attributes(group[part]).items()}
        runs.append(run)

        key = {"run": run["id"]}
        slowest, bindings = _columns(group["routines"]), _columns(group["ranks"])
        seconds = group["samples_s"][()]
        routines.append(key | _by_rank(slowest, group["by_rank"]))
        breakdown.append(key | slowest)
        samples.append(key | {"sample": np.arange(len(seconds)), "wall_s": seconds})
        ranks.append(key | {"rank": np.arange(len(bindings["host"]))} | bindings)
    incomplete = gaps_in(job, ids, label) + damage
    for gap in incomplete:
        warnings.warn(gap, stacklevel=3)
    return Results(
        runs=_with_columns(pd.DataFrame(runs), _RUNS),
        routines=_stack(routines, _ROUTINES),
        breakdown=_stack(breakdown, _BREAKDOWN),
        samples=_stack(samples, _SAMPLES),
        ranks=_stack(ranks, _RANKS),
        job=job,
        incomplete=incomplete,
    )


def _by_rank(routines: Columns, tables: h5py.Group) -> Columns:
    figures = {name: tables[name][()] for name in ("calls", "wall_s", "gpu_s")}
    if figures["wall_s"].size == 0:
        return {name: routines[name] for name in (*_NAMING, *figures)}
    ranks, count = figures["wall_s"].shape
    return (
        {"rank": np.repeat(np.arange(ranks), count)}
        | {name: np.tile(routines[name], ranks) for name in _NAMING}
        | {name: table.ravel() for name, table in figures.items()}
    )


def _attributes(group: h5py.Group) -> dict[str, Any]:
    """Python's own types, with tuples for lists, so that pandas can group by a grid."""

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return tuple(value.tolist())
        return value.item() if isinstance(value, np.generic) else value

    return {key: plain(value) for key, value in group.attrs.items()}


def _columns(group: h5py.Group) -> Columns:
    columns = {}
    for name, column in group.items():
        if not isinstance(column, h5py.Dataset):
            continue
        if h5py.check_string_dtype(column.dtype):
            texts = column.asstr(errors="replace")[()]
            columns[name] = np.array([text or None for text in texts], dtype=object)
        else:
            columns[name] = column[()]
    return columns


def _stack(parts: list[Columns], dtypes: dict[str, str]) -> pd.DataFrame:
    frames = (_with_columns(pd.DataFrame(part), dtypes) for part in parts)
    filled = [frame for frame in frames if not frame.empty]
    return pd.concat(filled, ignore_index=True) if filled else _with_columns(pd.DataFrame(), dtypes)


def _with_columns(frame: pd.DataFrame, dtypes: dict[str, str]) -> pd.DataFrame:
    further = [name for name in frame.columns if name not in dtypes]
    return frame.reindex(columns=[*dtypes, *further]).astype(dtypes)
