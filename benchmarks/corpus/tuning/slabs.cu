// Diffusion on slabs, one for each rank, whose edges are exchanged through the host.
#include <mpi.h>

#include "stencil.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int columns = 2048, rows = 2048 / ranks + 2;
  const bool cpu = on_cpu(argc, argv);
  auto u = noise<float>(rows * columns);
  auto next = u;
  float* in = cpu ? nullptr : device_copy(u);
  float* out = cpu ? nullptr : device_copy(u);
  std::vector<float> edge(columns);
  for (int step = 0; step < 1200; ++step) {
    if (cpu) {
      diffuse_on_host(u, next, columns);
      u.swap(next);
      std::copy_n(&u[(rows - 2) * columns], columns, edge.begin());
    } else {
      diffuse<<<blocks_for(rows * columns), 256>>>(in, out, rows, columns);
      std::swap(in, out);
      download(edge, in + (rows - 2) * columns);
    }
    MPI_Sendrecv_replace(edge.data(), columns, MPI_FLOAT, (rank + 1) % ranks, 0,
                         (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    cpu ? void(std::copy(edge.begin(), edge.end(), u.begin())) : upload(in, edge);
  }
  std::printf("%.9g\n", edge[columns / 2]);
  MPI_Finalize();
}
