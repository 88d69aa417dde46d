#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "support/cpus.hpp"

namespace gpugap::survey {

/// Calls `work` with each number below `count`, on few enough threads for a login node.
template <class Work>
void in_parallel(std::size_t count, const Work& work) {
  constexpr int most_threads = 8;
  const int threads = std::min(allowed_processors(), most_threads);
  std::atomic<std::size_t> next = 0;
  const auto worker = [&] {
    for (std::size_t i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::future<void>> others;
  // This policy does without a thread where the user's limit allows none.
  for (int i = 1; i < threads; ++i)
    others.push_back(std::async(std::launch::async | std::launch::deferred, worker));
  worker();
  for (std::future<void>& other : others) other.get();
}

}  // namespace gpugap::survey
