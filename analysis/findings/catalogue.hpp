#pragma once

#include "findings/rule.hpp"

namespace gpugap {

/// Findings with equal losses keep this order.
const std::vector<Rule>& catalogue();

/// Null for an id that only a later release knows.
const Rule* find_rule(std::string_view id);

}  // namespace gpugap
