#pragma once

#include "verdict/analysis.hpp"

namespace gpugap {

/// The last trial that was kept. Null if the job is best as written.
const Run* best_trial(const Diagnosis& tuned);

/// The fastest trial that alters the result, if it beats every one that does not. Else null.
const Run* altering_trial(const Run& run, const Diagnosis& tuned);
/// A sentence on how far its result is from the original's.
std::string change_in_words(const Run& altered, const Run& original);

/// "1.20 ms per step", or the whole run's time.
std::string tuned_time(const Run& run);

/// Puts a cause that a trial has fixed first, ahead of larger ones that no trial fixed.
void lead_with_measured(std::vector<Finding>& findings);

/// For a job as written, from what its trials measured.
Answer answer_on_tuned(const Run& run, const Diagnosis& diagnosis);

}  // namespace gpugap
