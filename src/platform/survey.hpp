#pragma once

#include "platform/topology.hpp"
#include "results/launch_survey.hpp"

namespace gpugap {

/// Fills in where the cpus and the GPUs lie.
void locate(RankView& rank, const Topology& topology);

/// As most codes do: each rank takes the least used of those that it sees, however far it is.
void choose_gpus(std::vector<RankView>& ranks);

}  // namespace gpugap
