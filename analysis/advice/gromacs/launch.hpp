#pragma once

#include "codes/gromacs.hpp"
#include "results/advice.hpp"

// How mdrun is started: its ranks, its threads and its command line.
namespace gpugap::gromacs {

/// Its year. A table without a header is taken to be of a recent release.
std::int64_t release_of(const Run& run);
/// Of a run on GPUs that does not say, it is assumed.
bool uses_cuda(const Run& run);

/// Whether mdrun accepts so many ranks on the run's GPUs.
bool can_start(const Run& run, std::int64_t ranks, bool gpu_has_pme);
/// The ranks that suit the run's GPUs. Absent if the log does not count those, or none do.
Count best_ranks(const Run& run, bool gpu_has_pme);
/// As a sentence, with the run's cores shared among the ranks.
Advice on_ranks(const Run& run, std::int64_t ranks, bool gpu_has_pme);
/// As a sentence, for a run that leaves cores unused. Empty if it has them all.
Advice with_more_threads(const Run& run);

/// The variables with which this release passes data from GPU to GPU. None if it cannot.
Settings direct_comm(const Run& run);

Settings settings_in_force(const Run& run);
std::string corrected_command(const Run& run, const Settings& changes);

}  // namespace gpugap::gromacs
