#pragma once

#include <string>

#include "sources/load.hpp"
#include "verdict/analysis.hpp"

namespace gpugap::html {

/// One page that needs no other file and no network. `command` is the one that asked for it.
std::string report_page(const Loaded& loaded, const Analysis& analysis, const std::string& command);

}  // namespace gpugap::html
