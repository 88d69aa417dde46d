#pragma once

#include "results/run.hpp"

namespace gpugap {

/// The runs of results files and job logs, told apart by content, with ids that are unique among
/// them. "-" is standard input. Throws InputError.
Runs load_runs(const Names& paths);

}  // namespace gpugap
