#pragma once

#include <cstddef>

#include "support/partition.hpp"

// Stores that go past the cache. An ordinary store first reads its line from memory, which is a
// third of the traffic of a pass that reads one array and writes another.
namespace gpugap::cpu {

/// Whether what a thread writes may leave the caches before it is read again.
inline bool outgrows_cache(Index bytes_of_a_thread) { return bytes_of_a_thread >= 2 << 20; }

void store(std::byte* to, const std::byte* from, Index bytes, bool past_cache);

/// Before another thread or process reads what this one has stored past the cache.
void finish_stores();

}  // namespace gpugap::cpu
