#pragma once

#include "report/document.hpp"
#include "results/run.hpp"

namespace gpugap {

/// One run's routines as a tree, and its overlapping timers.
void add_routines(Document& out, const Run& run, Detail detail);

}  // namespace gpugap
