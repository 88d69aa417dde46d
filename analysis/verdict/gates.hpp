#pragma once

#include "sources/load.hpp"
#include "verdict/analysis.hpp"

// Reasons to fail a pipeline. Each is empty if all is well.
namespace gpugap {

/// Runs that are missing or failed.
Names shortcomings(const Loaded& loaded);
/// Such as a killed trace, or a log that ends before its total.
Names unfinished_runs(const Loaded& loaded);
Names missing_array_tasks(const Loaded& loaded);
/// Ratios over `limit`, or absent.
Names regressions(const Analysis& analysis, const std::string& baseline, double limit);

}  // namespace gpugap
