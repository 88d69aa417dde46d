#pragma once

#include <numeric>
#include <vector>

#include "support/partition.hpp"

namespace gpugap {

enum class Operation { alltoall, alltoallv, allreduce, allgather, halo };

/// One collective, as one rank sees it. Its messages lie one after another in both buffers. An
/// all-reduce sums floats.
struct Pattern {
  /// A message of a halo exchange goes to one rank, and the matching one arrives from another.
  struct Shift {
    int to = 0, from = 0;
  };

  Operation operation = Operation::alltoallv;
  Index bytes = 0;                   ///< Of one message. In alltoallv, of one complex element.
  std::vector<Index> send, receive;  ///< In alltoallv, the elements for each rank.
  std::vector<Shift> shifts;

  Pattern reversed() const { return {operation, bytes, receive, send}; }

  Index bytes_sent(int ranks) const {
    switch (operation) {
      case Operation::alltoall: return bytes * ranks;
      case Operation::alltoallv: return bytes * std::reduce(send.begin(), send.end());
      case Operation::halo: return bytes * std::ssize(shifts);
      default: return bytes;
    }
  }

  Index bytes_received(int ranks) const {
    if (operation == Operation::allgather) return bytes * ranks;
    if (operation != Operation::alltoallv) return bytes_sent(ranks);
    return bytes * std::reduce(receive.begin(), receive.end());
  }
};

}  // namespace gpugap
