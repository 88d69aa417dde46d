#pragma once

#include <filesystem>
#include <optional>
#include "process/environment.hpp"

namespace gpugap {

/// The bytes that this node can still give, within the job's cgroup limit.
std::optional<double> available_host_memory(const std::filesystem::path& root = "/");

}  // namespace gpugap
