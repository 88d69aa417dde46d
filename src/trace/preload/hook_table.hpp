#pragma once

#include <optional>

#include "preload/hook.hpp"

namespace gpugap::preload {

/// Absent if the function is not traced. Its name may point into `symbol`. The caller holds
/// table_lock().
std::optional<Hook> hook_for(const char* symbol);

}  // namespace gpugap::preload
