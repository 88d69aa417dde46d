#pragma once

#include <algorithm>
#include <vector>

namespace gpugap {

inline constexpr double slower_than_like = 1.5;
/// Healthy cores differ by that factor in what takes less than this.
inline constexpr double least_lag_s = 1e-6;

/// Of the times of things that should be alike, those that are far longer than usual.
struct Outliers {
  explicit Outliers(const std::vector<double>& seconds) {
    std::vector<double> sorted = seconds;
    std::erase(sorted, 0.0);
    if (sorted.empty()) return;
    std::ranges::sort(sorted);
    usual_s = sorted[(sorted.size() - 1) / 2];
    worst_s = sorted.back();
    for (int i = 0; i < std::ssize(seconds); ++i) {
      if (seconds[i] > std::max(slower_than_like * usual_s, usual_s + least_lag_s))
        slow.push_back(i);
    }
  }

  double usual_s = 0;  ///< The lower median, without the zeros of those that were not timed.
  double worst_s = 0;
  std::vector<int> slow;
};

}  // namespace gpugap
