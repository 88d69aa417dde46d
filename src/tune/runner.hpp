#pragma once

#include <chrono>

#include "process/attempts.hpp"
#include "tune/job.hpp"

namespace gpugap::tune {

/// Runs the job under some settings, in a fresh copy of its folder, and makes a Run of that.
class Runner {
 public:
  Runner(const Job& job, const Contents& contents, double budget_s);

  double seconds_left() const;
  /// A run that outlasts `limit_s`, or the budget, is incomplete. Throws StoppedError.
  Run run(const Parameters& changes, Count length, double limit_s);
  /// The job as written, under gpugap trace.
  Run trace(double limit_s);

 private:
  Run attempt(const Variant& variant, const Parameters& changes, double limit_s,
              const std::filesystem::path& trace);
  Attempt attempt_for(const Variant& variant, const std::filesystem::path& folder) const;
  Runs read(const std::filesystem::path& file) const;
  Figures answer_in(const Attempt& attempt, const std::filesystem::path& log) const;

  const Job& job_;
  const Contents& contents_;
  std::chrono::steady_clock::time_point start_;
  double budget_s_;
  Attempts attempts_;  ///< Before scratch_, so that no signal leaves the scratch folder behind.
  Scratch scratch_;
};

/// Scales a shortened run to as many steps as the original made, so that their times compare.
void stretch_to(Run& run, const Run& original);

}  // namespace gpugap::tune
