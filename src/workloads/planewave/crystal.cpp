#include "workloads/planewave/crystal.hpp"

#include <algorithm>

namespace gpugap::planewave {
namespace {

std::vector<Vector> place_atoms(const Cell& cell, const Parameters& parameters) {
  const Index count = parameters.integer("bands");
  Grid sites{1, 1, 1};
  const auto spacing = [&](std::size_t axis) {
    return cell.lengths.at(axis) / static_cast<double>(sites.at(axis));
  };
  constexpr std::array<std::size_t, 3> axes{0, 1, 2};
  while (points_of(sites) < count) ++sites.at(*std::ranges::max_element(axes, {}, spacing));

  std::vector<Vector> atoms;
  for (Index atom = 0; atom < count; ++atom) {
    const Index site = atom * points_of(sites) / count;
    const auto along = [&](std::size_t axis, Index position) {
      const double jitter = 0.08 * seeded_value(parameters.integer("seed"), 3 * atom + axis);
      return (static_cast<double>(position) + 0.5 + jitter) * spacing(axis);
    };
    atoms.push_back({along(0, site / sites[2] / sites[1]), along(1, site / sites[2] % sites[1]),
                     along(2, site % sites[2])});
  }
  return atoms;
}

/// The origin, then points spread evenly over the zone by irrational steps.
std::vector<Vector> choose_k_points(const Cell& cell, const Stage& stage) {
  const Parameters& parameters = stage.context.parameters;
  const Range own =
      share_of(parameters.integer("kpoints"), parameters.integer("pools"), stage.pool_index);
  std::vector<Vector> points;
  for (Index k = own.first; k < own.end(); ++k) {
    const auto along = [&](std::size_t axis, double step) {
      return std::remainder(static_cast<double>(k) * step, 1.0) * cell.steps.at(axis);
    };
    points.push_back({along(0, 0.8191725134), along(1, 0.6710436067), along(2, 0.5497004779)});
  }
  return points;
}

}  // namespace

Crystal::Crystal(Stage& stage)
    : cell(stage.context.parameters),
      spheres(cell, stage.context.parameters.flag("gamma"), stage.pool.size(), stage.pool.rank()),
      k_points(choose_k_points(cell, stage)),
      atoms(stage.transfers, place_atoms(cell, stage.context.parameters)),
      dense_g(stage.transfers, spheres.dense.g_vectors),
      wave_g(stage.transfers, spheres.wave.g_vectors),
      wave_labels(stage.transfers, spheres.wave.labels),
      dense_fft(stage, spheres.dense, "fft"),
      smooth_fft(stage, spheres.smooth, "ffts"),
      wave_fft(stage, spheres.wave, "fftw", true) {}

}  // namespace gpugap::planewave
