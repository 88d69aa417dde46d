#!/usr/bin/env python3
"""A GEMM's energy beside its time and the mean power that nvidia-smi reads meanwhile."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import GPUGAP, mpirun, output_of, print_table, runs_in

POWER = ["--query-gpu=power.draw.instant", "--format=csv,noheader,nounits"]


def row_of(precision: str, order: int, folder: Path) -> list[str]:
    sizes = "".join(f"{key} = {order}\n" for key in "mnk")
    case = f"workload = 'gemm'\n[parameters]\n{sizes}precision = '{precision}'\ndevice = 'gpu'"
    (folder / "case.toml").write_text(case)
    with subprocess.Popen(
        ["nvidia-smi", "--id=0", *POWER, "--loop-ms=50"], stdout=subprocess.PIPE, text=True
    ) as watcher:
        output_of([*mpirun(1), GPUGAP, "run", "case.toml", "--no-remedies", "--force"], folder)
        time.sleep(0.1)
        watcher.terminate()
        watts = [float(word) for word in watcher.communicate()[0].split()]
    (run,) = runs_in(folder / "case.h5")
    # The products are the only long stretch of load, which the window lies within.
    loaded_w = statistics.mean(each for each in watts if each > (min(watts) + max(watts)) / 2)
    joules = run["details"]["gpu_energy_j"]
    return [
        f"{order}^3, {precision}",
        f"{1e3 * run['wall_s']:.3g}",
        f"{joules:.3g}",
        f"{loaded_w:.0f}",
        f"{joules / (loaded_w * run['wall_s']):.2f}",
        f"{joules / (run['details']['gpu_power_w'] * run['wall_s']):.2f}",
    ]


def main() -> None:
    products = [("fp64", 8192), ("fp32", 8192), ("fp16", 8192), ("fp32", 1024), ("fp64", 16384)]
    with tempfile.TemporaryDirectory() as name:
        rows = [row_of(precision, order, Path(name)) for precision, order in products]
    ratios = ["energy over that power times the time", "the same with gpu_power_w"]
    print_table(["GEMM", "ms", "J", "nvidia-smi, W", *ratios], rows)


if __name__ == "__main__":
    main()
