"""The journal beside a results file, and what the two lack: see docs/results.md."""

import os
from pathlib import Path
from typing import Any

from gpugap._seal import is_sealed

_LENGTH_DIGITS = 16
_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_CAUSE = (
    "Its job is still running or was stopped, or the file was copied without its .journal; "
    "gpugap run --resume does the rest."
)


def read_journal(path: str | os.PathLike[str]) -> tuple[list[bytes], list[str]]:
    """The whole entries of the journal of a results file, and what was wrong with it."""
    journal = Path(f"{Path(path).resolve()}.journal")
    try:
        content = journal.read_bytes().rstrip(b"\0")  # A crashed node may leave zeros at the end.
    except FileNotFoundError:
        return [], []
    except OSError as error:
        return [], [f"{journal}: cannot read it: {error.strerror}."]
    whole, damaged = [], False
    start = _LENGTH_DIGITS
    while start < len(content):
        digits = content[start - _LENGTH_DIGITS : start]
        length = int(digits) if digits.isdigit() else 0
        image = content[start : start + length]
        if not is_sealed(image):
            # The length may be what is damaged, so the next entry is found by its signature.
            following = content.find(_SIGNATURE, start + _LENGTH_DIGITS)
            image = content[start : following - _LENGTH_DIGITS if following > 0 else None]
            if following < 0 and length > len(image) and not is_sealed(image):
                break  # A job that was killed may leave half an entry.
        if is_sealed(image):
            whole.append(image)
        else:
            damaged = True
        start += len(image) + _LENGTH_DIGITS
    return whole, [f"{journal} is damaged: only its whole runs are kept."] if damaged else []


def may_have_journal(job: dict[str, Any]) -> bool:
    return "case_fingerprint" in job and not job.get("finished")


def gaps_in(job: dict[str, Any], ids: set[str], label: str) -> list[str]:
    gaps = list(job.get("gaps", ()))
    planned = job.get("planned_runs", ())
    done = len(ids.intersection(planned))
    if done < len(planned):
        gaps.append(f"{label} holds only {done} of {len(planned)} runs. {_CAUSE}")
    elif planned and not job.get("finished"):
        gaps.append(f"{label} may lack some remedies. {_CAUSE}")
    elif "tuned_job" in job and not job.get("finished"):
        gaps.append(f"{label} lacks some trials; gpugap tune --resume does the rest.")
    return gaps
