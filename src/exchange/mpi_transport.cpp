#include "exchange/mpi_transport.hpp"

#include <fmt/format.h>
#include <mpi.h>

#include <array>

namespace gpugap {
namespace {

/// Nothing in start() throws, and an error within MPI ends the whole job.
class MpiTransport final : public Transport {
 public:
  explicit MpiTransport(const Endpoint& endpoint)
      : profile_(endpoint.profile),
        comm_(MPI_Comm_f2c(endpoint.ranks.fortran_handle())),
        routines_{endpoint.declare("MPI_Alltoall"), endpoint.declare("MPI_Alltoallv"),
                  endpoint.declare("MPI_Allreduce"), endpoint.declare("MPI_Allgather"),
                  endpoint.declare("MPI_Isend and MPI_Irecv")} {
    for (Layout* side : {&sent_, &received_}) {
      side->counts.resize(endpoint.ranks.size());
      side->starts.resize(endpoint.ranks.size());
    }
  }

  void prepare(const Pattern& pattern) override {
    constexpr Index most = std::numeric_limits<int>::max();
    const Index count =
        std::max({std::reduce(pattern.send.begin(), pattern.send.end()),
                  std::reduce(pattern.receive.begin(), pattern.receive.end()), pattern.bytes});
    if (count > most) {
      throw UnavailableError(fmt::format(
          "one rank would exchange {} elements, and an MPI count is at most {}; use more ranks",
          count, most));
    }
    requests_.resize(std::max(requests_.size(), 2 * pattern.shifts.size()));
  }

  void start(const Pattern& pattern, const std::byte* from, std::byte* to) override {
    const auto timed = profile_.scope(routines_[static_cast<std::size_t>(pattern.operation)]);
    const auto bytes = static_cast<int>(pattern.bytes);
    switch (pattern.operation) {
      case Operation::alltoall:
        MPI_Alltoall(from, bytes, MPI_BYTE, to, bytes, MPI_BYTE, comm_);
        break;
      case Operation::allreduce:
        MPI_Allreduce(from, to, bytes / int{sizeof(float)}, MPI_FLOAT, MPI_SUM, comm_);
        break;
      case Operation::allgather:
        MPI_Allgather(from, bytes, MPI_BYTE, to, bytes, MPI_BYTE, comm_);
        break;
      case Operation::alltoallv: exchange_blocks(pattern, from, to); break;
      case Operation::halo: exchange_halo(pattern, from, to); break;
    }
  }

 private:
  struct Layout {
    std::vector<int> counts, starts;

    void set(const std::vector<Index>& elements) {
      std::ranges::transform(elements, counts.begin(), [](Index n) { return static_cast<int>(n); });
      std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    }
  };

  void exchange_blocks(const Pattern& pattern, const std::byte* from, std::byte* to) {
    sent_.set(pattern.send);
    received_.set(pattern.receive);
    MPI_Datatype element = pattern.bytes == 16 ? MPI_C_DOUBLE_COMPLEX : MPI_C_FLOAT_COMPLEX;
    MPI_Alltoallv(from, sent_.counts.data(), sent_.starts.data(), element, to,
                  received_.counts.data(), received_.starts.data(), element, comm_);
  }

  void exchange_halo(const Pattern& pattern, const std::byte* from, std::byte* to) {
    const auto bytes = static_cast<int>(pattern.bytes);
    const auto messages = static_cast<int>(pattern.shifts.size());
    for (int i = 0; i < messages; ++i) {
      MPI_Irecv(to + i * pattern.bytes, bytes, MPI_BYTE, pattern.shifts[i].from, i, comm_,
                &requests_[i]);
    }
    for (int i = 0; i < messages; ++i) {
      MPI_Isend(from + i * pattern.bytes, bytes, MPI_BYTE, pattern.shifts[i].to, i, comm_,
                &requests_[messages + i]);
    }
    MPI_Waitall(2 * messages, requests_.data(), MPI_STATUSES_IGNORE);
  }

  Profile& profile_;
  MPI_Comm comm_;
  std::array<RoutineId, 5> routines_;  ///< By operation.
  Layout sent_, received_;
  std::vector<MPI_Request> requests_;
};

}  // namespace

std::unique_ptr<Transport> make_mpi_transport(const Endpoint& endpoint) {
  return std::make_unique<MpiTransport>(endpoint);
}

}  // namespace gpugap
