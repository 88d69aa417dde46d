#pragma once

#include <optional>
#include <string>

#include "results/run.hpp"

namespace gpugap {

/// Of the nodes that the run used, for its `wall_s`: a whole job, or one pass of a loop.
inline std::optional<double> node_hours(const Run& run) {
  if (!run.nodes || !run.is_timed()) return std::nullopt;
  return static_cast<double>(*run.nodes) * *run.wall_s / 3600;
}

/// What a site charges for one hour of a whole node.
struct Charges {
  std::optional<double> cpu, gpu;
  std::string unit;

  /// A CPU run is charged as on CPU nodes, wherever it was measured.
  std::optional<double> cost(const Run& run) const {
    const auto hours = node_hours(run);
    const auto rate = run.device == Device::gpu ? gpu : cpu;
    return hours && rate ? std::optional(*hours * *rate) : std::nullopt;
  }
};

}  // namespace gpugap
