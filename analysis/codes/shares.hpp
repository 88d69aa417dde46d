#pragma once

#include "results/run.hpp"

namespace gpugap {

/// Of the run's total; 0 for a routine that it lacks.
inline double share_of(const Run& run, std::string_view routine) {
  const Routine* found = run.routine(routine);
  return found != nullptr && run.wall_s > 0.0 ? found->seconds().value_or(0) / *run.wall_s : 0;
}

/// Whether a GPU run spends enough in the routine, on the host, to name it in a remedy.
inline bool is_on_host(const Run& run, std::string_view routine) {
  return share_of(run, routine) > 0.02 && run.routine(routine)->place == Place::host;
}

}  // namespace gpugap
