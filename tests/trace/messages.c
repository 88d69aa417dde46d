// On two ranks: messages of known sizes, a window, a ring of neighbours and a shared file.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  static double out[1000], in[2000];
  int rank = 0;
  MPI_Init(&argc, &argv);
  const MPI_Comm all = MPI_COMM_WORLD;
  MPI_Comm_rank(all, &rank);
  MPI_Sendrecv(out, 100, MPI_DOUBLE, 1 - rank, 0, in, 2000, MPI_DOUBLE, 1 - rank, 0, all,
               MPI_STATUS_IGNORE);
  MPI_Allreduce(MPI_IN_PLACE, in, 7, MPI_INT, MPI_SUM, all);
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 30, MPI_DOUBLE, all);
  const int counts[] = {5, 11}, places[] = {0, 5};
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, counts, places, MPI_FLOAT, all);

  // Asking for this type's size would end the program.
  MPI_Comm lenient;
  MPI_Comm_dup(all, &lenient);
  MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
  if (MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, lenient) == MPI_SUCCESS) return 1;

  MPI_Win window;
  double* shared = NULL;
  MPI_Win_allocate(sizeof in, 8, MPI_INFO_NULL, all, &shared, &window);
  MPI_Win_lock_all(0, window);
  MPI_Put(out, 9, MPI_DOUBLE, 1 - rank, 0, 9, MPI_DOUBLE, window);
  MPI_Win_flush_all(window);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);

  MPI_Comm ring;
  MPI_Cart_create(all, 1, (int[]){2}, (int[]){1}, 0, &ring);
  MPI_Neighbor_allgather(out, 1, MPI_DOUBLE, in, 1, MPI_DOUBLE, ring);

  MPI_File file;
  MPI_File_open(all, "shared", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, rank * sizeof out, out, 1000, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  MPI_Finalize();
}
