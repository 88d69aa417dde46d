#!/usr/bin/env python3
"""Times gpugap beside its peers, and prints the ratios: run_all.py [PART]..."""

import importlib.util
import shutil
import subprocess
import sys

from harness import ROOT, has_gpu

NEEDS = {
    "a GPU": has_gpu(),
    "PyTorch": importlib.util.find_spec("torch") is not None,
    "pw.x": shutil.which("pw.x") is not None,
}
# Each script, with what it cannot do without.
PARTS = {
    "fft_peers": [],
    "cpu_dense_peers": [],
    "dense_peers": ["a GPU", "PyTorch"],
    "memory_peers": ["a GPU", "PyTorch"],
    "collective_peers": [],
    "energy_peers": ["a GPU"],
    "replay_accuracy": ["pw.x"],
    "measuring_cost": [],
    "log_speed": [],
    "profile_speed": [],
    "survey_speed": [],
    "results_scale": [],
    "trace_names": [],
    "trace_overhead": [],
    "trace_launches": ["a GPU"],
    "diagnosis_study": ["a GPU"],
}


def main() -> int:
    parts = sys.argv[1:] or list(PARTS)
    if not set(parts) <= set(PARTS):
        raise SystemExit(f"{__doc__}\nThe parts are {', '.join(PARTS)}.")
    failures = 0
    for part in parts:
        lacking = [need for need in PARTS[part] if not NEEDS[need]]
        print(
            f"## {part}"
            + (f": left out, since it needs {' and '.join(lacking)}" if lacking else ""),
            end="\n\n",
            flush=True,
        )
        if not lacking:
            failures += (
                subprocess.run([sys.executable, ROOT / "benchmarks" / f"{part}.py"]).returncode != 0
            )
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
