#include "exchange/nccl_transport.hpp"

#include <thread>

#include "exchange/nccl.hpp"

namespace gpugap {
namespace {

/// NCCL's kernels wait for ever for a rank that has failed, and so would any call of CUDA that
/// waits for them. So the stream is only polled, and a rank that hears of a failure aborts them.
class NcclTransport final : public Transport {
 public:
  explicit NcclTransport(const Endpoint& endpoint)
      : endpoint_(endpoint),
        nccl_(nccl::api()),
        comm_(nullptr, nccl_.abort),
        all_reduce_(endpoint.declare("ncclAllReduce")),
        all_gather_(endpoint.declare("ncclAllGather")),
        send_receive_(endpoint.declare("ncclSend and ncclRecv")) {
    const Communicator& ranks = endpoint.ranks;
    endpoint.where.note_use(nccl_.library);
    nccl::UniqueId id{};
    if (ranks.rank() == 0) check(nccl_.get_unique_id(&id), "ncclGetUniqueId");
    ranks.broadcast({id.bytes.begin(), id.bytes.end()}, 0).copy(id.bytes.data(), id.bytes.size());
    // While NCCL connects the ranks, it does not return to let them hear.
    ranks.abort_if_failure_is_unheard();
    nccl::Comm made = nullptr;
    check(nccl_.init_rank(&made, ranks.size(), id, ranks.rank()), "ncclCommInitRank");
    comm_.reset(made);
  }

  void start(const Pattern& pattern, const std::byte* from, std::byte* to) override {
    // A launch into a full queue would block.
    constexpr int max_queued = 256;
    or_abort([&] {
      if (queued_ >= max_queued) drain();
      enqueue(pattern, from, to);
    });
  }

  void finish() override {
    or_abort([&] { drain(); });
  }

 private:
  void check(nccl::Status status, const char* call, CallSite site = CallSite()) const {
    if (status == nccl::remote_error) throw RemoteError(call, nccl_.error_string(status), site);
    if (status != nccl::success) throw VendorError(call, nccl_.error_string(status), site);
  }

  /// At once, since freeing device memory on the way out waits for the kernels.
  template <class Work>
  void or_abort(const Work& work) {
    try {
      work();
    } catch (...) {
      comm_.reset();
      throw;
    }
  }

  void drain() {
    constexpr double patience_s = 0.1;
    const double start = steady_seconds();
    while (!endpoint_.where.is_idle()) {
      std::this_thread::yield();  // NCCL's own threads may be on this core.
      if (steady_seconds() - start < patience_s) continue;
      endpoint_.ranks.poll_for_failure();
      nccl::Status status = nccl::success;
      check(nccl_.get_async_error(comm_.get(), &status), "ncclCommGetAsyncError");
      check(status, "a queued call of NCCL");
    }
    queued_ = 0;
  }

  void enqueue(const Pattern& pattern, const std::byte* from, std::byte* to) {
    Backend& gpu = endpoint_.where;
    ++queued_;
    if (pattern.operation == Operation::allreduce) {
      const auto timed = endpoint_.profile.scope(all_reduce_, gpu.clock());
      check(nccl_.all_reduce(from, to, pattern.bytes / sizeof(float), nccl::float_type, nccl::sum,
                             comm_.get(), gpu.native_stream()),
            "ncclAllReduce");
    } else if (pattern.operation == Operation::allgather) {
      const auto timed = endpoint_.profile.scope(all_gather_, gpu.clock());
      check(nccl_.all_gather(from, to, pattern.bytes, nccl::byte_type, comm_.get(),
                             gpu.native_stream()),
            "ncclAllGather");
    } else {
      const auto timed = endpoint_.profile.scope(send_receive_, gpu.clock());
      check(nccl_.group_start(), "ncclGroupStart");
      const nccl::Status status = add_messages(pattern, from, to);
      const nccl::Status of_group = nccl_.group_end();  // An open group would outlast the run.
      check(status, "ncclSend or ncclRecv");
      check(of_group, "ncclGroupEnd");
    }
  }

  nccl::Status add_messages(const Pattern& pattern, const std::byte* from, std::byte* to) {
    const bool is_halo = pattern.operation == Operation::halo;
    const bool varies = pattern.operation == Operation::alltoallv;
    const int messages = is_halo ? static_cast<int>(pattern.shifts.size()) : endpoint_.ranks.size();
    void* const stream = endpoint_.where.native_stream();
    nccl::Status status = nccl::success;
    queued_ += messages / 8;  // NCCL's own queue holds each message.
    for (int i = 0; i < messages && status == nccl::success; ++i) {
      const Pattern::Shift peers = is_halo ? pattern.shifts[i] : Pattern::Shift{i, i};
      const Index sent = pattern.bytes * (varies ? pattern.send[i] : 1);
      const Index received = pattern.bytes * (varies ? pattern.receive[i] : 1);
      if (sent > 0) status = nccl_.send(from, sent, nccl::byte_type, peers.to, comm_.get(), stream);
      if (received > 0 && status == nccl::success)
        status = nccl_.receive(to, received, nccl::byte_type, peers.from, comm_.get(), stream);
      from += sent;
      to += received;
    }
    return status;
  }

  Endpoint endpoint_;
  const nccl::Api& nccl_;
  /// Aborting needs no other rank, and after finish() loses nothing.
  std::unique_ptr<void, nccl::Status (*)(nccl::Comm)> comm_;
  RoutineId all_reduce_, all_gather_, send_receive_;
  int queued_ = 0;
};

}  // namespace

std::unique_ptr<Transport> make_nccl_transport(const Endpoint& endpoint) {
  return std::make_unique<NcclTransport>(endpoint);
}

}  // namespace gpugap
