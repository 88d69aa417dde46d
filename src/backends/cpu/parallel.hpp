#pragma once

#include <omp.h>

#include "backends/operations.hpp"

namespace gpugap::cpu {

/// Aligned for SIMD, and on huge pages where it is large.
Buffer allocate_aligned(std::size_t bytes);

/// Calls body(range) on each thread with its share of `count`, or once where the work is too little
/// to amortise waking the threads.
template <class Body>
void in_shares(Index count, bool worth_threads, const Body& body) {
  if (!worth_threads || omp_get_max_threads() == 1) return body(Range{0, count});
#pragma omp parallel
  body(share_of(count, omp_get_num_threads(), omp_get_thread_num()));
}

}  // namespace gpugap::cpu
