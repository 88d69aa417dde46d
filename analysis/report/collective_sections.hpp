#pragma once

#include "report/document.hpp"
#include "verdict/analysis.hpp"

namespace gpugap {

/// The latency and the bandwidths of each collective, if there are any.
void add_collectives(Document& out, const Analysis& analysis);

}  // namespace gpugap
