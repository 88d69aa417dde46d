#pragma once

#include "results/facts.hpp"
#include "results/run.hpp"

namespace gpugap::gromacs {

inline constexpr const char* code_name = "GROMACS";

inline constexpr RunFact<bool> bonded_on_gpu{"bonded_on_gpu", "", "the GPU has the bonded terms"};
inline constexpr RunFact<bool> update_on_gpu{"update_on_gpu", "", "the GPU has the update"};
inline constexpr RunFact<bool> pme_on_gpu{"pme_on_gpu", "", "the GPU has PME"};
inline constexpr RunFact<bool> pinned_from_outside{"pinned_from_outside", "",
                                                   "the launcher set the threads' affinity"};
inline constexpr RunFact<double> pme_load{"pme_load", "", "the PME ranks' load over the PP ranks'"};
inline constexpr RunFact<double> domain_wait_percent{"domain_wait_percent", "%",
                                                     "of the run, the wait for uneven domains"};
inline constexpr RunFact<double> pme_wait_percent{"pme_wait_percent", "%",
                                                  "of the run, the wait between PP and PME ranks"};
inline constexpr RunFact<std::string> misplaced_row{
    "misplaced_row", "", "a PME rank's row that is printed among the PP ranks'"};

namespace input {

inline constexpr Parameter<std::int64_t> pme_ranks{"pme_ranks", "the ranks that do only PME"};

}  // namespace input

/// The time that the PP ranks wait for their GPUs.
inline double gpu_wait_s(const Run& run) {
  double sum = 0;
  for (const Routine& routine : run.routines) {
    if (routine.kind == Kind::sync && routine.role == Role::step) sum += routine.wall_s.value_or(0);
  }
  return sum;
}

}  // namespace gpugap::gromacs
