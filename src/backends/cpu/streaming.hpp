#pragma once

#include <cstddef>

#include "support/partition.hpp"

// Non-temporal (streaming) stores. An ordinary store first reads its line from memory, which is a
// third of the traffic of a pass that reads one array and writes another.
namespace gpugap::cpu {

/// Whether what a thread writes may leave the caches before it is read again.
inline bool outgrows_cache(Index bytes_of_a_thread) { return bytes_of_a_thread >= 2 << 20; }

void store(std::byte* to, const std::byte* from, Index bytes, bool streaming);

/// Before another thread or process reads what this one wrote with streaming stores.
void finish_stores();

}  // namespace gpugap::cpu
