#pragma once

#include <map>
#include <string>

#include "process/launched_as.hpp"

namespace gpugap::trace {

/// Sets this process's environment so that the programs that it starts load the tracer. Returns
/// what that leaves unseen, a sentence to a line.
std::string arrange_preload(const std::string& region_address);

/// A word that all ranks of this launch agree on, and other launches, as far as can be told, do
/// not.
std::string launch_name(const LaunchedAs& rank);

/// "host", "cpus", "cores" (the first CPU of each) and "threads".
std::map<std::string, std::string> describe_binding();

}  // namespace gpugap::trace
