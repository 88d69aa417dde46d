#pragma once

#include "exchange/transport.hpp"

// Every rank takes as long as the slowest in a collective, so slow ranks are found by timing pairs.
namespace gpugap {

/// Times short runs of exchanges through a transport. All its functions are collective.
class ExchangeTimer {
 public:
  /// For patterns of up to `bytes` each way.
  ExchangeTimer(Transport& transport, Communicator ranks, Backend& where, Index bytes);

  /// The best time for one call, of this rank and those that it sends a halo to. A rank with no
  /// pattern only keeps in step.
  std::optional<double> best_seconds(const std::optional<Pattern>& pattern);

  /// By rank, the best time for swapping `bytes` with any of its six nearest in its `group`, while
  /// the other pairs do the same. One that is alone in its group swaps with itself, and one with no
  /// group gets 0. While any stands out, all are timed again.
  std::vector<double> best_of_each_rank(const std::vector<int>& group, Index bytes);

 private:
  std::vector<double> of_each_rank(double own) const;
  double best_with_a_partner(const std::vector<int>& group, Index bytes);

  Transport& transport_;
  Communicator ranks_;
  Buffer from_, to_;
};

}  // namespace gpugap
