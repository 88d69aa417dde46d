#pragma once

#include "profile/routines.hpp"

// A tally's figures as a routine's details.
namespace gpugap::profile {

void add_figures(Routine& routine, const Tally& tally);
void add_counters(RoutineDetails& details, const KernelCounters& sums, CountersAsked asked);

/// Nothing unless `shape` is a launch's.
void add_launch_shape(RoutineDetails& details, std::string_view shape, const Tally& tally);

/// "m=8 n=8 precision=fp32" as a case's keys, with what the tally adds to them.
Parameters keys_of_shape(std::string_view text, const Tally& tally);

}  // namespace gpugap::profile
