#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "fixes/tally.hpp"

// What each of a user's processes on this node keeps. A lock on a file shows that a process is
// alive, so the bytes of one that is killed stop counting against the limit.
namespace gpugap::fix::ledger {

/// A GPU's memory, or the node's pinned memory.
struct Memory {
  std::uint64_t id;
  std::size_t bound;  ///< For all processes together.
};

/// Records bytes as kept by this process, or says why they may not be.
std::optional<Outcome> reserve(const Memory& memory, std::size_t bytes);
void release(const Memory& memory, std::size_t bytes);

/// By all processes. Without an id, in all memories.
std::size_t kept_bytes(std::optional<std::uint64_t> memory = std::nullopt);

/// Asks all processes to give back what they keep, and to keep nothing for a while.
void declare_shortage();
/// Returns when there has been one since it last returned.
void wait_for_shortage();

}  // namespace gpugap::fix::ledger
