#pragma once

#include "cli/command.hpp"

namespace gpugap {

/// gpugap(1) in roff, from the texts that --help prints.
std::string manual_page(const std::vector<Command>& commands);

}  // namespace gpugap
