#!/usr/bin/env python3
"""Times gpugap's fft beside FFTW-MPI and CuPy, in turns, and prints gpugap's time over theirs."""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from functools import partial

from harness import BUILD, mpirun, output_of, print_table, run_case


def gpugap_seconds(n: int, device: str, ranks: int) -> float:
    case = f"workload = 'fft'\n[parameters]\ngrid = [{n}, {n}, {n}]\ndevice = '{device}'\n"
    (run,) = run_case(case, mpirun(ranks, "--bind-to", "core"), "--require-gpu", "--no-remedies")
    return float(run["wall_s"])


def fftw_mpi_seconds(n: int, ranks: int) -> float:
    peer = BUILD / "libexec" / "gpugap" / "fftw_mpi_peer"
    return float(output_of([*mpirun(ranks, "--bind-to", "core"), peer, n]))


def cupy_seconds(n: int) -> float:
    """A forward and an unscaled inverse transform, back to back as gpugap times them."""
    import cupy

    signal = cupy.random.uniform(-1, 1, (n, n, n)) + 1j * cupy.random.uniform(-1, 1, (n, n, n))

    def sample(passes: int) -> float:
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        for _ in range(passes):
            cupy.fft.ifftn(cupy.fft.fftn(signal), norm="forward")
        cupy.cuda.Device().synchronize()
        return (time.perf_counter() - start) / passes

    sample(300)
    return statistics.median(sample(30) for _ in range(30))


def has_gpu() -> bool:
    try:
        import cupy

        return bool(cupy.cuda.runtime.getDeviceCount())
    except (ImportError, RuntimeError):
        return False


def race(own: Callable[[], float], peer: Callable[[], float], rounds: int) -> list[str]:
    pairs = [(own(), peer()) for _ in range(rounds)]
    own_s, peer_s = (statistics.median(side) for side in zip(*pairs, strict=True))
    return [f"{1e3 * own_s:.3f}", f"{1e3 * peer_s:.3f}", f"{own_s / peer_s:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--sizes", type=int, nargs="+", default=[128, 180, 256])
    options = parser.parse_args()

    rows = []
    for n in options.sizes:
        own = partial(gpugap_seconds, n, "cpu", options.ranks)
        times = race(own, partial(fftw_mpi_seconds, n, options.ranks), options.rounds)
        rows.append([f"{n}^3", f"FFTW-MPI, {options.ranks} ranks", *times])
    if not has_gpu():
        print("No GPU or no CuPy: the GPU rows are left out.\n")
    for n in options.sizes if has_gpu() else []:
        own = partial(gpugap_seconds, n, "gpu", 1)
        rows.append([f"{n}^3", "CuPy", *race(own, partial(cupy_seconds, n), options.rounds)])
    print_table(["grid", "peer", "gpugap, ms", "peer, ms", "ratio"], rows)


if __name__ == "__main__":
    main()
