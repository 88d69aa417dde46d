#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cases/run_list.hpp"
#include "cases/run_options.hpp"
#include "support/output_file.hpp"

namespace gpugap {

/// The runs that the options ask of a case.
struct RunPlan {
  const WorkloadSpec* spec = nullptr;
  std::string case_text;
  std::vector<RunRequest> whole_case;  ///< Before `only` and `side`.
  std::vector<RunRequest> requests;
};

/// Throws InputError if the case is invalid, or none of its runs is left.
RunPlan plan_runs(const RunOptions& options, const std::vector<WorkloadSpec>& workloads);

/// The results file that `options` name, or else the case's name with any array index.
OutputRequest results_request(const RunOptions& options);

bool counts_ranks_by_gpu(const Parameters& run);
/// Whether the launch's GPUs, if it has any, set the ranks of CPU runs too, as in a collective.
bool follows_gpus(const WorkloadSpec& spec, const Parameters& run);
/// Such a run needs a partner to exchange with, so a single GPU gets two ranks if there are two.
std::int64_t at_least_a_pair(std::int64_t ranks, std::int64_t available);
/// Runs on a GPU, or counts its ranks by them.
bool needs_gpu(const Parameters& run);

bool tries_remedies(const WorkloadSpec& spec, const Parameters& run, const RunOptions& options);

/// How long a variant's remedies may take before the rest are skipped.
double seconds_for_remedies(const Parameters& run);

/// A launch that is yet to be made. What is absent is not known.
struct LaunchSize {
  std::optional<std::int64_t> ranks, gpus;
  std::int64_t cores = 1;  ///< What the time is worked out for, if there are no more ranks.
};

/// What can be said of a run before its launch.
struct Forecast {
  std::optional<std::int64_t> ranks;
  MemoryNeed memory;  ///< With `ranks` absent, for the minimum number.
  /// With its remedies, if no pass, set-up or check takes longer than `step_s`. That is
  /// `max_seconds`, or what the work needs on slow hardware.
  double most_s = 0;
  double step_s = 0;
  std::string skipped;
};

/// Throws InputError if the launch would refuse the run.
Forecast forecast(const WorkloadSpec& spec, const RunRequest& request, const RunOptions& options,
                  const LaunchSize& size);

}  // namespace gpugap
