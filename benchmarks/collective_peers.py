#!/usr/bin/env python3
"""Host collectives beside a bare loop of MPI: collective_peers.py [RANKS [TURNS]]"""

import statistics
import sys

from harness import CORES, PEERS, mpirun, output_of, print_table, run_case

OPERATIONS = ["alltoall", "allreduce", "allgather", "halo"]
SIZES = [8, 64_000, 16_000_000]


def cell(operation: str, size: int, ranks: int, turns: int) -> str:
    """The median of ratios within a turn, since a host's speed drifts from second to second."""
    launcher = mpirun(ranks, "--bind-to", "core")
    case = f"workload = 'collective'\n[parameters]\noperation = '{operation}'\nbytes = {size}\n"
    case += "max_seconds = 0.3\n[[variant]]\nname = 'cpu'"
    pairs = [
        (
            run_case(case, launcher)[0]["wall_s"],
            float(output_of([*launcher, PEERS / "mpi_loop_peer", operation, size])),
        )
        for _ in range(turns)
    ]
    ratio = statistics.median(own / bare for own, bare in pairs)
    return f"{ratio:.2f} ({1e6 * statistics.median(own for own, _ in pairs):.2f} us)"


def main() -> None:
    ranks = int(sys.argv[1]) if sys.argv[1:] else min(CORES, 4)
    turns = int(sys.argv[2]) if sys.argv[2:] else 9
    print(f"{ranks} ranks, {turns} turns: gpugap's time over the loop's\n")
    rows = [[name, *(cell(name, size, ranks, turns) for size in SIZES)] for name in OPERATIONS]
    print_table(["operation", "8 B", "64 kB", "16 MB"], rows)


if __name__ == "__main__":
    main()
