#pragma once

#include "findings/advisor.hpp"

namespace gpugap {

const std::vector<Advisor>& advisors();

/// For a program that is no known code.
const Advisor& general_advisor();

const Advisor& advisor_for(const Run& run);

}  // namespace gpugap
