#include "exchange/shared_transport.hpp"

#include "exchange/shared_array.hpp"

namespace gpugap {
namespace {

/// Each rank has an inbox with a slot for every sender. The ranks meet between writing and
/// reading, so one start() must not follow another without a wait().
class SharedTransport final : public Transport {
 public:
  SharedTransport(const Endpoint& endpoint, SharedArray inboxes)
      : endpoint_(endpoint),
        copies_(endpoint.declare("shared_copies")),
        inboxes_(std::move(inboxes)) {}

  void prepare(const Pattern& pattern) override {
    const Communicator& ranks = endpoint_.ranks;
    const auto largest = static_cast<Index>(
        ranks.max(static_cast<double>(std::ranges::max(pattern.send) * pattern.bytes)));
    if (largest <= slot_bytes_) return;
    inboxes_.close(ranks);
    auto larger = SharedArray::create(endpoint_.where, ranks, largest * ranks.size());
    if (!larger) throw UnavailableError("cannot allocate more shared memory for the ranks");
    inboxes_ = std::move(*larger);
    slot_bytes_ = largest;
  }

  void start(const Pattern& pattern, const std::byte* from, std::byte* to) override {
    const auto timed = endpoint_.profile.scope(copies_, endpoint_.where.clock());
    const Communicator& ranks = endpoint_.ranks;
    for (int peer = 0; peer < ranks.size(); ++peer) {
      const Index bytes = pattern.send[peer] * pattern.bytes;
      endpoint_.where.copy(slot(peer, ranks.rank()), from, bytes);
      from += bytes;
    }
    endpoint_.where.synchronize();
    ranks.wait();
    for (int peer = 0; peer < ranks.size(); ++peer) {
      const Index bytes = pattern.receive[peer] * pattern.bytes;
      endpoint_.where.copy(to, slot(ranks.rank(), peer), bytes);
      to += bytes;
    }
  }

  void finish() override { endpoint_.where.synchronize(); }
  void close() override { inboxes_.close(endpoint_.ranks); }

 private:
  std::byte* slot(int receiver, int sender) const {
    return inboxes_.of(receiver) + sender * slot_bytes_;
  }

  Endpoint endpoint_;
  RoutineId copies_;
  SharedArray inboxes_;
  Index slot_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Transport> make_shared_transport(const Endpoint& endpoint) {
  auto inboxes = SharedArray::create(endpoint.where, endpoint.ranks, 1);
  return inboxes ? std::make_unique<SharedTransport>(endpoint, std::move(*inboxes)) : nullptr;
}

}  // namespace gpugap
