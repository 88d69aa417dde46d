#pragma once

#include <set>

#include "profile/routines.hpp"
#include "sources/profiles/launch_shape.hpp"

namespace gpugap::profiles {

struct RecordedRank {
  profile::Rank rank;
  Count number;
  /// These tell nodes and GPUs apart, and are stored nowhere. A GPU's is its UUID if that is known.
  std::string host;
  std::set<std::string> gpus;
};

/// The ranks in one file, which may be only some of a run's.
struct Recording {
  Run run;  ///< What is known of it without its ranks.
  std::vector<RecordedRank> ranks;
  std::string job;  ///< Its launcher's name for it. May be empty.
  /// In seconds since the epoch, if the profile gives them.
  std::optional<std::pair<double, double>> when;

  /// Whether the other holds further ranks of the same run.
  bool goes_with(const Recording& other) const;
  void add(Recording other);
  bool lacks_ranks() const { return run.ranks > std::ssize(ranks); }
};

Run run_named(const std::string& file, const char* source);
/// Lets --as-gpu decide for a profile without a GPU. `remedy` would have shown one, or is empty if
/// the profile would have. Throws FormatError for --as-cpu against what it shows.
void settle_unshown_device(Run& run, std::optional<Device> given, const std::string& remedy);
/// Makes a swept rank ready for run_of(), and small.
void settle(profile::Rank& rank);
void describe_gpu(Run& run, const GpuModel& gpu);
Run run_of(Recording recording);

/// For Source::describe.
void describe(Run& run);

}  // namespace gpugap::profiles
