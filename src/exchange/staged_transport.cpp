#include "exchange/staged_transport.hpp"

#include "exchange/mpi_transport.hpp"

namespace gpugap {
namespace {

/// A rank whose copy fails goes on with its part in MPI, which needs no GPU, until finish().
class StagedTransport final : public Transport {
 public:
  explicit StagedTransport(const Endpoint& endpoint)
      : endpoint_(endpoint),
        ranks_(endpoint.ranks.size()),
        mpi_(make_mpi_transport(endpoint)),
        stage_out_(endpoint.declare("stage_to_host", Kind::copy)),
        stage_in_(endpoint.declare("stage_to_device", Kind::copy)) {}

  void prepare(const Pattern& pattern) override {
    mpi_->prepare(pattern);
    outgoing_.grow_to(endpoint_.where, pattern.bytes_sent(ranks_));
    incoming_.grow_to(endpoint_.where, pattern.bytes_received(ranks_));
  }

  void start(const Pattern& pattern, const std::byte* from, std::byte* to) override {
    Backend& gpu = endpoint_.where;
    std::byte* const outgoing = outgoing_.memory.get();
    std::byte* const incoming = incoming_.memory.get();
    stage(stage_out_, [&] { gpu.download(outgoing, from, pattern.bytes_sent(ranks_)); });
    mpi_->start(pattern, outgoing, incoming);
    stage(stage_in_, [&] { gpu.upload(to, incoming, pattern.bytes_received(ranks_)); });
  }

  void finish() override {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  struct Staging {
    Buffer memory = no_buffer();
    Index bytes = 0;

    void grow_to(Backend& gpu, Index wanted) {
      if (memory && wanted <= bytes) return;
      memory.reset();
      memory = gpu.allocate_pinned(wanted);
      bytes = wanted;
    }
  };

  template <class Copy>
  void stage(RoutineId routine, const Copy& copy) {
    if (error_) return;
    try {
      const auto timed = endpoint_.profile.scope(routine, endpoint_.where.clock());
      copy();
    } catch (const std::exception&) {
      error_ = std::current_exception();
    }
  }

  Endpoint endpoint_;
  int ranks_;
  std::unique_ptr<Transport> mpi_;
  RoutineId stage_out_, stage_in_;
  Staging outgoing_, incoming_;
  std::exception_ptr error_;
};

}  // namespace

std::unique_ptr<Transport> make_staged_transport(const Endpoint& endpoint) {
  return std::make_unique<StagedTransport>(endpoint);
}

}  // namespace gpugap
