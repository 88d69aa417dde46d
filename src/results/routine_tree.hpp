#pragma once

#include "results/run.hpp"

namespace gpugap {

/// The analysis walks from child to parent by key, and must come to an end. Throws
/// FormatError if it would not.
void check_routine_tree(const Run& run);

}  // namespace gpugap
