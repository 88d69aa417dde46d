#pragma once

#include "compare/comparison.hpp"

namespace gpugap {

/// Sets the ratio of the energies, or where either run has one, why there is no ratio.
void compare_energy(Comparison& result);

}  // namespace gpugap
