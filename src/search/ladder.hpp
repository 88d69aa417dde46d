#pragma once

#include <functional>
#include <string>
#include <vector>

#include "results/run.hpp"

namespace gpugap {

/// A change worth measuring after a run.
struct Remedy {
  std::string finding;
  Parameters changes;
  std::string text;
  bool alters_answer = false;
  bool alternative = false;  ///< A rival to a later remedy, so never built upon.
  int round = 0;  ///< The same changes are tried again in a later round, if others were kept since.
};

/// What the search for remedies needs of its caller.
struct Trials {
  /// The remedies for a run, in the order to try them.
  std::function<std::vector<Remedy>(const Run&)> propose;
  /// Whether a run with these parameters could be made.
  std::function<bool(const Parameters&)> can_run;
  /// Measures a run that has only its names, its `remedy` and its parameters. With `why_skip` it
  /// is recorded as skipped. If `to_beat` is given, `remedy.kept` must say whether it did.
  std::function<Run(Run, const Run* to_beat, const std::string& why_skip)> measure;
};

/// Tries the remedies one by one, and builds on each that helps beyond the noise. `asked` is the
/// variant's parameters as they were written. Every choice follows from the runs' own figures, so
/// all ranks, and a job that resumes, make the same ones.
void climb_ladder(const Run& variant, const Parameters& asked, double budget_s,
                  const Trials& trials);

}  // namespace gpugap
