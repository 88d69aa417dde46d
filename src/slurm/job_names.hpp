#pragma once

#include "slurm/batch_job.hpp"

namespace gpugap {

/// This gpugap, as a word of a script.
std::string gpugap_word();

/// The case's or the program's. Safe in a file name, in sbatch's patterns, and inside double
/// quotes.
std::string safe_name(const BatchJob& job);

/// What sets a job apart from the others of a study.
std::string study_suffix(const BatchJob& job);

/// The files that the job writes, as words of a script. A trace has one for each of its runs.
Names results_words(const BatchJob& job, bool in_study);

}  // namespace gpugap
