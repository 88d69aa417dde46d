#pragma once

#include "verdict/analysis.hpp"

namespace gpugap {

/// The last try that was kept. Null if the job is best as written.
const Run* best_try(const Diagnosis& tuned);

/// The fastest try that alters the answer, if it beats every one that does not. Else null.
const Run* altering_try(const Run& run, const Diagnosis& tuned);
/// A sentence on how far its answer is from the original's.
std::string change_in_words(const Run& altered, const Run& original);

/// "1.20 ms a step", or the whole run's time.
std::string tuned_time(const Run& run);

/// The cause that a try has mended is the answer, ahead of larger ones that none did.
void lead_with_measured(std::vector<Finding>& findings);

/// For a job as written, from what its tries measured.
Answer answer_on_tuned(const Run& run, const Diagnosis& diagnosis);

}  // namespace gpugap
