#pragma once

#include "platform/team.hpp"
#include "results/launch_survey.hpp"

namespace gpugap {

/// Collective. The first rank of each node times exchanges with a few other nodes, while the rest
/// sleep. By node, on rank 0. Empty on one node.
std::map<int, NetworkCheck> check_network(Team& everyone);

}  // namespace gpugap
