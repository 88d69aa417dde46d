#pragma once

#include <deque>
#include <functional>

namespace gpugap {

/// The fake GPU's queue, which only the double of NCCL fills. A step says whether it is done.
struct FakeStream {
  std::deque<std::function<bool()>> steps;

  /// Whether it is then empty.
  bool advance() {
    while (!steps.empty() && steps.front()()) steps.pop_front();
    return steps.empty();
  }
};

}  // namespace gpugap
