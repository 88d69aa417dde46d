// Two ranks that sum a large array through MPI after every short step.
#include <mpi.h>

#include "stencil.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int n = 3072;
  float* in = device_copy(noise<float>(n * n));
  float* out = device_zeros<float>(n * n);
  float* staged = nullptr;
  const std::size_t bytes = sizeof(float) * n * n;
  check(cudaMallocHost(&staged, bytes));
  for (int step = 0; step < 90; ++step) {
    diffuse<<<blocks_for(n * n), 256>>>(in, out, n, n);
    check(cudaMemcpy(staged, out, bytes, cudaMemcpyDeviceToHost));
    MPI_Allreduce(MPI_IN_PLACE, staged, n * n, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    check(cudaMemcpy(in, staged, bytes, cudaMemcpyHostToDevice));
  }
  print_sum(in, 4 * n);
  MPI_Finalize();
}
