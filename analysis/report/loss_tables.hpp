#pragma once

#include "report/document.hpp"
#include "verdict/analysis.hpp"

namespace gpugap {

/// The attribution, and the overlapping timers.
void add_losses(Document& out, const Verdict& verdict, Detail detail);

}  // namespace gpugap
