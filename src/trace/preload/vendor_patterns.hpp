#pragma once

#include "preload/hook.hpp"

namespace gpugap::preload {

/// For NVIDIA's libraries that have too many functions to list. Null for those that do no work.
const Treatment* treatment_by_pattern(std::string_view symbol);

}  // namespace gpugap::preload
