#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compare/attribution.hpp"
#include "compare/basis.hpp"

namespace gpugap {

/// How the candidate fared.
enum class Outcome { slower, faster, tie, unknown };
constexpr auto names_of(Outcome /*type*/) {
  return std::array{"slower", "faster", "tie", "unknown"};
}

/// The first iterations, which both runs finished, for when one of them has no total.
struct CommonIterations {
  std::int64_t count = 0;
  double baseline_s = 0, candidate_s = 0;  ///< Per iteration.
};

/// Points into the runs that it was made from.
struct Comparison {
  const Run* baseline = nullptr;
  const Run* candidate = nullptr;
  Outcome outcome = Outcome::unknown;
  std::optional<double> ratio;
  Seconds gap_s, noise_s;
  std::optional<bool> matched;
  Names warnings;
  std::vector<Loss> routines, attribution;

  Seconds
      more_calls_s;  ///< Of the gap, where the iteration counts differ. The rest is slower calls.
  std::optional<CommonIterations> iterations;
  std::optional<PerStep> per_step;
  Count passes_to_repay;  ///< A faster candidate's longer set-up.
  std::optional<double> energy_ratio;
  std::string why_no_energy_ratio;  ///< Empty if neither run has an energy.

  RunView scaled;
  /// The baseline at the candidate's length, which the ratio, the gap and the losses are against.
  const Run& scaled_baseline() const { return scaled ? *scaled : *baseline; }
};

Comparison compare(const Run& baseline, const Run& candidate);

/// Groups the runs that did the same work, and compares each with its group's baseline. Whole jobs
/// go by group_jobs(), and by their work unless a baseline is named. Remedies stay with their
/// variant. Throws InputError if `baseline` names no run.
std::vector<Comparison> compare_all(const Runs& runs, const std::string& baseline);

}  // namespace gpugap
