// Prints the seconds of one call in a bare loop of MPI, with as many bytes from each rank as a case
// of collectives puts in. It is sampled as gpugap samples.

#include <fmt/format.h>
#include <mpi.h>

#include <array>
#include <vector>

#include "results/statistics.hpp"
#include "support/text.hpp"
#include "timing/sampler.hpp"

namespace {

template <class Call>
double seconds_of(const Call& call) {
  const auto time_calls = [&](std::int64_t calls) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (std::int64_t i = 0; i < calls; ++i) call();
    double seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
  };
  return gpugap::median(gpugap::take_samples(time_calls, time_calls(1), 0.3).seconds);
}

double seconds_of(std::string_view operation, int bytes, int rank, int ranks) {
  MPI_Comm all = MPI_COMM_WORLD;
  const std::vector<float> sent(bytes / 4 + ranks, 1);
  std::vector<float> received(sent.size() * (operation == "allgather" ? ranks : 1));
  const auto* from = reinterpret_cast<const char*>(sent.data());
  auto* to = reinterpret_cast<char*>(received.data());
  if (operation == "allreduce")
    return seconds_of([&] { MPI_Allreduce(from, to, bytes / 4, MPI_FLOAT, MPI_SUM, all); });
  if (operation == "allgather")
    return seconds_of([&] { MPI_Allgather(from, bytes, MPI_BYTE, to, bytes, MPI_BYTE, all); });
  if (operation == "alltoall") {
    const int block = (bytes + ranks - 1) / ranks;
    return seconds_of([&] { MPI_Alltoall(from, block, MPI_BYTE, to, block, MPI_BYTE, all); });
  }
  const int face = bytes / 2;
  const int next = (rank + 1) % ranks;
  const int last = (rank + ranks - 1) % ranks;
  return seconds_of([&] {
    std::array<MPI_Request, 4> requests{};
    MPI_Irecv(to, face, MPI_BYTE, last, 0, all, requests.data());
    MPI_Irecv(to + face, face, MPI_BYTE, next, 1, all, &requests[1]);
    MPI_Isend(from, face, MPI_BYTE, next, 0, all, &requests[2]);
    MPI_Isend(from + face, face, MPI_BYTE, last, 1, all, &requests[3]);
    MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
  });
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto bytes = static_cast<int>(argc == 3 ? gpugap::parse_integer(argv[2]).value_or(0) : 0);
  const double seconds = bytes > 0 ? seconds_of(argv[1], bytes, rank, ranks) : 0;
  if (rank == 0 && bytes > 0) fmt::print("{}\n", seconds);
  if (rank == 0 && bytes <= 0) fmt::print(stderr, "usage: mpi_loop_peer OPERATION BYTES\n");
  MPI_Finalize();
  return bytes > 0 ? 0 : 2;
}
