#pragma once

#include <vector>

#include "workloads/planewave/sphere_fft.hpp"

namespace gpugap::planewave {

/// The model: one soft, helium-like atom for each band, on a jittered lattice. With it, the grids
/// and spheres that all parts of the calculation share.
struct Crystal {
  explicit Crystal(Stage& stage);

  static constexpr double atom_charge = 2;
  static constexpr double ion_width = 0.6;
  static constexpr double orbital_width = 0.9;
  static constexpr double projector_width = 0.6;
  static constexpr double projector_strength = 0.05;

  /// The volume of a point of the dense grid.
  double point_volume() const { return cell.volume / static_cast<double>(points_of(cell.dense)); }

  Cell cell;
  Spheres spheres;
  std::vector<Vector> k_points;  ///< This pool's.
  Field<Vector> atoms;
  Field<Vector> dense_g, wave_g;
  Field<Index> wave_labels;
  SphereFft dense_fft, smooth_fft, wave_fft;
};

}  // namespace gpugap::planewave
