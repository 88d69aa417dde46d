// On three ranks. In four calls every rank waits for the others in turn, which makes those costly.
#include <mpi.h>
#include <unistd.h>

static double out[5000], in[5000];

static void come_late(int is_late) {
  if (is_late) usleep(50000);
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  const MPI_Comm all = MPI_COMM_WORLD;
  MPI_Comm_rank(all, &rank);
  for (int turn = 0; turn < 3; ++turn) {
    MPI_Comm pair;
    MPI_Comm_split(all, rank == turn, rank, &pair);
    MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, all);
    come_late(rank == turn);
    MPI_Allreduce(out, in, 5000, MPI_DOUBLE, MPI_SUM, all);
    for (int late = 0; late < 3; ++late) {
      come_late(rank == late && rank != turn);
      MPI_Allgather(out, 125, MPI_DOUBLE, in, 125, MPI_DOUBLE, pair);
    }
    MPI_Barrier(all);

    come_late(rank == turn);
    MPI_Request requests[4];
    for (int side = 0; side < 2; ++side) {
      const int peer = (rank + 1 + side) % 3;
      MPI_Irecv(in + 625 * side, 625, MPI_DOUBLE, peer, 0, all, &requests[side]);
      MPI_Isend(out, 625, MPI_DOUBLE, peer, 0, all, &requests[2 + side]);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    come_late(rank == turn);
    MPI_Bcast(in, 10, MPI_DOUBLE, turn, all);
    MPI_Comm_free(&pair);
  }
  MPI_Finalize();
}
