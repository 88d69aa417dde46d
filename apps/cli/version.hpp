#pragma once

#include <string>
#include <vector>

#include "report/doctor.hpp"

namespace gpugap {

std::vector<BuildOption> build_options();

/// The version on one line, and then what the build has, what it lacks and why.
std::string describe_build();

}  // namespace gpugap
