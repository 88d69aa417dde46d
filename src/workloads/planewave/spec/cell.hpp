#pragma once

#include <array>

#include "support/parameters.hpp"
#include "support/partition.hpp"

namespace gpugap::planewave {

using Grid = std::array<Index, 3>;

/// The box and the cut-offs that follow from a case's grids, in Hartree atomic units. The box has a
/// fixed volume for each band, so the model stays an insulator at any size.
struct Cell {
  explicit Cell(const Parameters& parameters);

  /// The component of the G-vector with index `m` along `axis`.
  double g(std::size_t axis, Index m) const { return steps.at(axis) * static_cast<double>(m); }
  /// The largest |m| along x inside a cut-off, on the stick (my, mz); -1 if it misses the sphere.
  Index reach(double cutoff, Index my, Index mz) const;

  Grid dense{}, smooth{};
  std::array<double, 3> lengths{}, steps{};
  double volume = 0;
  /// Of |G|^2. Each grid holds its sphere, and products of wave functions fit the smooth one.
  double dense_cutoff = 0, smooth_cutoff = 0, wave_cutoff = 0;
};

inline Index points_of(const Grid& grid) { return grid[0] * grid[1] * grid[2]; }

}  // namespace gpugap::planewave
