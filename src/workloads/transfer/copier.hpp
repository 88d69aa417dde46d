#pragma once

#include "workloads/common/workload.hpp"
#include "workloads/transfer/spec/route.hpp"

namespace gpugap::transfer {

/// Moves bytes along a route. To a peer, every call is collective.
class Copier {
 public:
  /// Collective. Throws Skip if the route's method cannot take it, or a rank has no such peer.
  Copier(const Context& context, Route route);

  /// Returns when the bytes have arrived.
  void copy(std::byte* to, const std::byte* from, Index bytes);
  /// The rank whose bytes arrive here.
  int sender() const { return sender_; }

 private:
  enum class CopyMethod { one_thread, cuda, threaded, pipelined, mpi };

  void find_peers();
  void pipeline(std::byte* to, const std::byte* from, Index bytes);
  void send(std::byte* to, const std::byte* from, Index bytes);
  /// Two pinned buffers of that size, one after the other.
  std::byte* staging(Index bytes);

  Context context_;
  Route route_;
  CopyMethod method_ = CopyMethod::mpi;
  int sender_, receiver_;
  Buffer staging_ = no_buffer();
  Index staging_bytes_ = 0;
};

}  // namespace gpugap::transfer
