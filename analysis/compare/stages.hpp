#pragma once

#include <vector>

#include "results/run.hpp"

namespace gpugap {

using Group = std::vector<const Run*>;

/// Some jobs log a run for each of their stages: a minimisation, then dynamics. Jobs with as many
/// stages are compared stage by stage, and others by their longest.
std::vector<Group> pair_stages(const Group& runs);

}  // namespace gpugap
