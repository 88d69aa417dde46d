#pragma once

#include <vector>

#include "kernels/sphere.hpp"
#include "workloads/planewave/spec/cell.hpp"

namespace gpugap::planewave {

/// One rank's part of a sphere of G-vectors, and the tables that map it onto a grid. As in pw.x,
/// ranks own whole sticks in G-space and whole planes in real space.
struct Sphere {
  Grid grid{};
  bool half = false;  ///< Only one of G and -G is listed.
  std::vector<Vector> g_vectors;
  std::vector<Index> labels;
  Index origin = -1;

  std::vector<kernels::Slot> slots, mirrors;
  std::vector<std::int32_t> sources;
  std::vector<std::int32_t> stick_of_column;
  std::vector<kernels::StickHome> homes;
  std::vector<Index> sticks_of_rank;

  Index size() const { return std::ssize(g_vectors); }
};

/// A stick has the same owner in all three, and the smooth sphere's G-vectors are the first of the
/// dense sphere's, so that densities move between the grids without communication.
struct Spheres {
  Spheres(const Cell& cell, bool gamma, int ranks, int rank);

  Sphere dense, smooth, wave;
};

}  // namespace gpugap::planewave
