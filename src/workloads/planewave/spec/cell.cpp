#include "workloads/planewave/spec/cell.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gpugap::planewave {

Cell::Cell(const Parameters& parameters) {
  constexpr double volume_per_band = 120;
  // Cases list the lengths as pw.x prints them: the last is the one that ranks share.
  std::ranges::reverse_copy(parameters.integers("grid"), dense.begin());
  std::ranges::reverse_copy(parameters.integers("smooth_grid"), smooth.begin());
  volume = volume_per_band * static_cast<double>(parameters.integer("bands"));
  const double spacing = std::cbrt(volume / static_cast<double>(points_of(dense)));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    lengths.at(axis) = spacing * static_cast<double>(dense.at(axis));
    steps.at(axis) = 2 * std::numbers::pi / lengths.at(axis);
  }
  const auto inscribed = [&](const Grid& grid) {
    const double radius =
        std::min({g(0, (grid[0] - 1) / 2), g(1, (grid[1] - 1) / 2), g(2, (grid[2] - 1) / 2)});
    return radius * radius * (1 + 1e-9);  // Points on the surface are inside, however they round.
  };
  dense_cutoff = inscribed(dense);
  smooth_cutoff = inscribed(smooth);
  wave_cutoff = smooth_cutoff / 4;
}

Index Cell::reach(double cutoff, Index my, Index mz) const {
  const double left = cutoff - g(1, my) * g(1, my) - g(2, mz) * g(2, mz);
  return left < 0 ? -1 : static_cast<Index>(std::sqrt(left) / steps[0]);
}

}  // namespace gpugap::planewave
