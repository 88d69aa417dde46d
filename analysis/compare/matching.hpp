#pragma once

#include <optional>

#include "results/run.hpp"

namespace gpugap {

struct Match {
  std::optional<bool> matched;  ///< Absent if the runs do not say.
  Names warnings;
};

/// Whether two runs did the same work, and all else that makes their times hard to compare.
Match match(const Run& baseline, const Run& candidate);

}  // namespace gpugap
