#pragma once

#include "findings/subject.hpp"

// What each rank's own times show.
namespace gpugap {

/// 0 where the table does not say.
std::vector<double> by_rank(const Run& run, const std::vector<double>& table,
                            const Routines& routines);
double mean(const std::vector<double>& values);

bool waits_for_ranks(const Run& run, const Routine& routine);

/// Each rank's time less its waiting for other ranks. Empty if the run does not say.
std::vector<double> busy_seconds(const Run& run);

}  // namespace gpugap
