#pragma once

#include <memory>

#include "backends/backend.hpp"
#include "exchange/pattern.hpp"
#include "platform/team.hpp"
#include "timing/profile.hpp"

namespace gpugap {

/// A way of moving data between ranks. The ranks meet once, ahead of any number of calls, and one
/// that fails in between leaves no other waiting:
///
///   prepare(pattern); ranks.wait(); start(...); start(...); finish(); ranks.wait();
class Transport {
 public:
  virtual ~Transport() = default;

  /// Makes room for that pattern. Cheap once there is room.
  virtual void prepare(const Pattern& /*pattern*/) {}
  /// `from` must be ready. The exchange may still be queued when this returns.
  virtual void start(const Pattern& pattern, const std::byte* from, std::byte* to) = 0;
  /// Returns when all has arrived here, or throws what went wrong.
  virtual void finish() {}
  /// Collective. No call follows it.
  virtual void close() {}
};

enum class TransportKind {
  mpi,     ///< MPI is given the buffers, wherever they lie.
  staged,  ///< MPI is given copies in pinned memory.
  shared,  ///< Through memory that all ranks of a node can reach. For alltoallv only.
  nccl,
};

/// What a run's `exchange` or `transport` means for buffers in `where`.
TransportKind transport_kind(const Parameters& run, Backend& where);

/// Who exchanges, and where their buffers lie. Transports time their parts under "exchange".
struct Endpoint {
  Backend& where;
  Communicator ranks;
  Profile& profile;
  Role role = Role::step;

  RoutineId declare(const std::string& name, Kind kind = Kind::exchange) const {
    return profile.declare({name, kind, "exchange", role});
  }
};

/// Collective. Null on every rank if the system denies shared memory to any.
std::unique_ptr<Transport> open_transport(TransportKind kind, const Endpoint& endpoint);

}  // namespace gpugap
