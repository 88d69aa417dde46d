#pragma once

#include <string>
#include <vector>

#include "results/run.hpp"

namespace gpugap {

/// A routine on both sides. A side that lacks it has no figures.
struct Loss {
  std::string name;
  Seconds baseline_s, candidate_s, lost_s;
  Count baseline_calls, candidate_calls;
  Seconds more_calls_s;  ///< The part of the loss that a different number of iterations explains.
  std::vector<Loss> children;
  std::string key;            ///< The routine's. Empty in a row that is none.
  bool is_remainder = false;  ///< What its siblings leave of their parent.
};

/// Every routine of either run, sorted by loss. They may overlap.
std::vector<Loss> compare_routines(const Run& baseline, const Run& candidate);

/// Disjoint rows that, with `other`, add up to the gap, sorted by loss. So do each row's children
/// to that row. Both runs must be timed.
std::vector<Loss> attribute(const Run& baseline, const Run& candidate);

/// The nearest step that holds the routine, looking through frames. Null at the top.
const Routine* enclosing_step(const Run& run, const Routine& routine);

/// The steps directly inside `parent`, or at the top for null.
std::vector<const Routine*> steps_in(const Run& run, const Routine* parent);

double total_seconds(const std::vector<const Routine*>& routines);

bool iterations_differ(const Run& baseline, const Run& candidate);

}  // namespace gpugap
