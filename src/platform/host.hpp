#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "results/parameters.hpp"

namespace gpugap {

std::string host_name();

/// Empty if unset.
std::string environment(const char* name);

/// The bytes that this node can still give, within the job's cgroup limit.
std::optional<double> available_host_memory(const std::filesystem::path& root = "/");

/// The Slurm job's id, partition and nodes; empty outside one.
Parameters slurm_job();

}  // namespace gpugap
