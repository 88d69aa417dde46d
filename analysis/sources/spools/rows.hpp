#pragma once

#include "profile/tally.hpp"
#include "spool/snapshot.hpp"

namespace gpugap::spools {

/// A snapshot's rows, summed over each rank's threads.
std::map<int, profile::RankTally> tally(const spool::Snapshot& snapshot);

}  // namespace gpugap::spools
