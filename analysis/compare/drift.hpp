#pragma once

#include "results/run.hpp"

namespace gpugap {

/// How far two cases' times can differ merely because they come from different launches. A host's
/// speed drifts more slowly than a run's samples show, while a GPU's own work repeats. 0 for two
/// runs of one launch, and for whole programs.
double drift_between(const Run& a, const Run& b);

/// Whether two launches ran one case, with the same keys and in the same layout.
bool is_second_launch(const Run& a, const Run& b);

}  // namespace gpugap
