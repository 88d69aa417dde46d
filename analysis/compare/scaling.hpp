#pragma once

#include <string>
#include <vector>

#include "compare/comparison.hpp"

namespace gpugap {

/// Strong keeps the work as the hardware grows; weak grows both alike.
enum class ScalingKind { strong, weak };
enum class ScalingUnit { nodes, gpus, cores };
constexpr auto names_of(ScalingKind /*type*/) { return std::array{"strong", "weak"}; }
constexpr auto names_of(ScalingUnit /*type*/) { return std::array{"nodes", "gpus", "cores"}; }

/// One variant on growing amounts of hardware. It points into the runs.
struct Scaling {
  struct Point {
    std::int64_t count = 0;  ///< Of the unit.
    const Run* run = nullptr;
    double speedup = 1;     ///< Work per second, over the first point's.
    double efficiency = 1;  ///< The speed-up, over the growth of the count.
    /// For a GPU run, the fastest CPU run of the same work on as many nodes, if there is one.
    const Run* cpu = nullptr;
    std::optional<double> ratio;  ///< Against `cpu`, as is the outcome.
    Outcome outcome = Outcome::unknown;
  };

  std::string variant;  ///< For whole programs, their device.
  Parameters fixed;     ///< What tells it from the variant's other series.
  ScalingKind kind = ScalingKind::strong;
  ScalingUnit unit = ScalingUnit::nodes;
  std::vector<Point> points;  ///< Two or more, by count: the fastest run at each.
  Count last_won_nodes;       ///< The most nodes on which it beats the CPU.
  Count stops_winning_nodes;  ///< The next node count, from which it no longer does.

  /// "gpu", or "gpu with batch=8".
  std::string label() const;
};

std::vector<Scaling> find_scaling(const Runs& runs);

bool in_a_series(const std::vector<Scaling>& scaling, const Run& run);

/// A run's parameters, without those that follow the size of the launch.
Parameters apart_from_launch(const Run& run);

}  // namespace gpugap
