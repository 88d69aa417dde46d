#pragma once

#include "survey/output.hpp"

namespace gpugap::survey {

/// Judges each GPU run against a CPU run of the same work, where there is one. That reads both
/// files again.
void judge_against_cpu_runs(std::vector<Output>& outputs);

}  // namespace gpugap::survey
