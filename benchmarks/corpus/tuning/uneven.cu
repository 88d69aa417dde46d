// Two ranks, of which the first was dealt nearly all of the cells.
#include <mpi.h>

#include "stencil.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int columns = 8192, rows = rank == 0 ? 8192 : 256;
  float* in = device_zeros<float>(rows * columns);
  float* out = device_zeros<float>(rows * columns);
  upload(in, noise<float>(4 * columns));
  for (int step = 0; step < 100; ++step) {
    for (int sweep = 0; sweep < 100; ++sweep) {
      diffuse<<<blocks_for(rows * columns), 256>>>(in, out, rows, columns);
      std::swap(in, out);
    }
    check(cudaDeviceSynchronize());
    MPI_Barrier(MPI_COMM_WORLD);
  }
  print_sum(in, 4 * columns);
  MPI_Finalize();
}
