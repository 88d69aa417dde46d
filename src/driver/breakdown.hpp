#pragma once

#include <vector>

#include "platform/team.hpp"
#include "timing/profile.hpp"

namespace gpugap {

/// What one rank saw in one sample with the timers on, per pass.
struct Timeline {
  double seconds = 0;
  std::vector<Routine> routines;
  std::vector<RoutineTimes> times;
};

/// Collective. On rank 0, fills in the run's routines, bindings and rank table, over the union of
/// the routines that any rank called. The routines' own figures are those of the slowest rank.
void gather_breakdown(const Communicator& ranks, const Timeline& own, const Binding& binding,
                      Run& run);

}  // namespace gpugap
