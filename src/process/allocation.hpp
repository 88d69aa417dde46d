#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gpugap {

/// What this process may start programs on: its Slurm job, or else this machine.
struct Allocation {
  bool is_slurm = false;
  std::int64_t nodes = 1;
  std::int64_t cores_per_node = 1;  ///< Physical ones, on the node that has fewest.
  std::int64_t gpus_per_node = 0;
  std::optional<std::int64_t> tasks;  ///< That the job was asked for.
  std::optional<double> seconds_left;
};

Allocation find_allocation();

/// Whether this is a Slurm job with fewer CPUs on a node than this node has.
bool has_only_part_of_node();

/// The lowest-numbered hardware thread of that CPU's core, or the CPU itself if Linux does not say.
std::int64_t first_sibling_of(std::int64_t cpu);

/// What a shell command prints, cut to a few lines. Empty if it fails.
std::string printed_by(const std::string& command);

}  // namespace gpugap
