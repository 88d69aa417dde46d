#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/parameters.hpp"

namespace gpugap {

/// A cluster's CPU nodes, or its GPU nodes. What is not known is absent or empty.
struct NodeType {
  std::string partition;
  std::optional<std::int64_t> cores_per_node, gpus_per_node;
  std::string mpi;  ///< srun's --mpi plugin.
  Names modules;
  Names setup;                   ///< Lines of shell, run after the modules are loaded.
  Names sbatch;                  ///< Further options, such as "--constraint=gpu".
  std::optional<double> charge;  ///< For a node-hour.
};

/// What a site file says. docs/slurm.md describes its keys.
struct Site {
  std::string file;  ///< Where it was read from, if anywhere.
  std::string account;
  std::string charge_unit;
  NodeType cpu, gpu;
};

/// `name` is a file, or a shipped site. If it is empty, $GPUGAP_SITE is, and else the site file
/// beside the job scripts. Throws InputError with the file, the line and the cause.
Site load_site(std::string name);

}  // namespace gpugap
