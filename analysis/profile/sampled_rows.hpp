#pragma once

#include "profile/gpu_use.hpp"

// The routines that only samples saw.
namespace gpugap::profile {

/// Every routine needs a name, and a profile's event may have none.
inline std::string or_unnamed(const std::string& name) { return name.empty() ? "unnamed" : name; }

struct SampledRow {
  Routine routine;
  std::vector<double> by_rank;
};

/// The costliest first, each followed by its callees.
std::vector<SampledRow> sampled_rows(const std::vector<Rank>& ranks, std::size_t shown, Group group,
                                     const GpuUse& gpu);

double sampled_seconds(const RankTally& rank, Group group);
std::int64_t count_samples(const RankTally& rank);

/// For a group that has no timed calls.
void add_sampled_sum(RoutineDetails& details, const RankTally& rank, Group group);
void add_callers(RoutineDetails& details, const SampledRoutine& seen);

/// Whether it read and wrote enough to be reported, even if no sample fell there.
bool has_notable_io(const Rank& rank);
void add_file_bytes(RoutineDetails& details, const Rank& rank);

/// Makes one row of each group's smallest.
void fold_minor_rows(RankSamples& samples);

}  // namespace gpugap::profile
