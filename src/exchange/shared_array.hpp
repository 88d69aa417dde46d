#pragma once

#include <optional>
#include <vector>

#include "backends/backend.hpp"
#include "platform/team.hpp"

namespace gpugap {

/// An array on each rank of a node, which the other ranks can read and write in place.
class SharedArray {
 public:
  /// Collective. Absent on every rank if the system denies it to any, as containers may.
  static std::optional<SharedArray> create(Backend& where, const Communicator& ranks,
                                           std::size_t bytes);

  std::byte* of(Index rank) const { return arrays_[rank].get(); }
  /// Collective. CUDA wants the others' views of an array closed before its owner frees it.
  void close(const Communicator& ranks);

 private:
  std::vector<std::shared_ptr<std::byte>> arrays_;
};

}  // namespace gpugap
