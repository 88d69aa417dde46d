#!/usr/bin/env python3
"""Host collectives beside a bare loop of MPI: collective_peers.py [RANKS [TURNS]]"""

import statistics
import sys

from harness import CORES, PEERS, mpirun, output_of, print_table, run_case

OPERATIONS = ["alltoall", "allreduce", "allgather", "halo"]
SIZES = [8, 64_000, 16_000_000]


def main() -> None:
    ranks = int(sys.argv[1]) if sys.argv[1:] else min(CORES, 4)
    turns = int(sys.argv[2]) if sys.argv[2:] else 9
    launcher = mpirun(ranks, "--bind-to", "core")
    points = [(operation, size) for operation in OPERATIONS for size in SIZES]
    case = "workload = 'collective'\n[parameters]\nmax_seconds = 0.3\n[[variant]]\nname = 'cpu'\n"
    case += f"[sweep]\noperation = {OPERATIONS}\nbytes = {SIZES}"
    own: dict[tuple[str, int], list[float]] = {point: [] for point in points}
    bare: dict[tuple[str, int], list[float]] = {point: [] for point in points}
    for _ in range(turns):
        for run in run_case(case, launcher):
            own[run["parameters"]["operation"], run["parameters"]["bytes"]].append(run["wall_s"])
        words = [word for point in points for word in point]
        printed = output_of([*launcher, PEERS / "mpi_loop_peer", *words]).split()
        for point, seconds in zip(points, printed, strict=True):
            bare[point].append(float(seconds))

    def cell(point: tuple[str, int]) -> str:
        seconds = statistics.median(own[point])
        return f"{seconds / statistics.median(bare[point]):.2f} ({1e6 * seconds:.3g} us)"

    print(f"{ranks} ranks, medians of {turns} turns: gpugap's time over the loop's\n")
    rows = [[name, *(cell((name, size)) for size in SIZES)] for name in OPERATIONS]
    print_table(["operation", "8 B", "64 kB", "16 MB"], rows)


if __name__ == "__main__":
    main()
