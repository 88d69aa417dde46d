#pragma once

#include "report/html/figures.hpp"
#include "sources/load.hpp"

namespace gpugap::html {

/// The hosts, devices and libraries of `runs`, and all that each run records.
Html machine(const RunList& runs);

/// The command and the case behind each file, and `command`, which made the page.
Html reproduction(const Loaded& loaded, const std::string& command);

}  // namespace gpugap::html
