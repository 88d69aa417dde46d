#pragma once

#include <functional>

#include "support/parameters.hpp"

namespace gpugap::fix {

/// Runs the program with the fixes that `names` lists, says what they did, and ends as it did.
/// Throws InputError.
int run_fixed(const std::string& names, const Names& command,
              const std::function<void(std::string_view)>& say);

}  // namespace gpugap::fix
