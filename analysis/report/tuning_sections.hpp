#pragma once

#include "report/document.hpp"
#include "verdict/analysis.hpp"

// For a job as written, from a file of `tune`.
namespace gpugap {

std::string tuned_headline(const Run& run, const Analysis& analysis);
/// What was timed and checked, every trial, and the lines for the job script.
void add_trials(Document& out, const Run& run, const Analysis& analysis);

}  // namespace gpugap
