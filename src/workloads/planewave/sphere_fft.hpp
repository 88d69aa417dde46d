#pragma once

#include <map>

#include "workloads/planewave/sphere.hpp"
#include "workloads/planewave/stage.hpp"

namespace gpugap::planewave {

/// Transforms between a sphere and its grid, on whichever processor the caller runs on. The grid's
/// values are in a work array of this object's: [x][transform][y][z], for this rank's planes.
class SphereFft {
 public:
  /// `clock` is pw.x's name for it: fft, ffts or fftw.
  SphereFft(Stage& stage, const Sphere& sphere, const std::string& clock, bool batched = false);

  Range planes() const { return planes_; }
  Index columns() const { return columns_; }
  Index points() const { return planes_.count * columns_; }
  Index functions_per_call(Backend& on) const;
  Index transforms_for(Index functions) const;

  /// The work array, to be filled ahead of to_sphere().
  Complex* grid(Backend& on);
  /// f(r) = sum of f(G) exp(iGr). Returns the work array.
  Complex* to_grid(Backend& on, const Complex* coefficients, Index functions = 1);
  /// The reverse, which spoils the work array.
  void to_sphere(Backend& on, Complex* coefficients, Index functions = 1, bool add = false);

  /// The length of an array of the caller's that holds one function on the grid or on its sticks.
  Index array_size() const { return std::max(points(), stick_values()); }
  /// The same two in such an array, as pw.x's fwfft and invfft work. G is at place_of(G's index).
  void to_sticks_in_place(Backend& on, Complex* values);
  void to_grid_in_place(Backend& on, Complex* values);
  Index place_of(Index g) const {
    return sphere_.slots[g].x * own_sticks_ + sphere_.slots[g].stick;
  }

 private:
  struct Plans {
    std::unique_ptr<FftPlan> sticks, planes;
    Pattern outward, inward;
  };
  struct Workspace {
    Buffer sticks, exchanged, planes;
    std::map<Index, Plans> plans;  ///< By the number of transforms.
  };

  Index stick_values() const { return sphere_.grid[0] * own_sticks_; }
  double normalisation() const { return 1 / static_cast<double>(points_of(sphere_.grid)); }
  Complex* sticks(Backend& on);
  /// From the work array of sticks, and to it.
  void sticks_to_planes(Backend& on, Complex* planes, Index transforms);
  void planes_to_sticks(Backend& on, Complex* planes, Index transforms);
  Index capacity(Backend& on) const;
  Workspace& workspace(Backend& on);
  Plans& plans(Backend& on, Index transforms);

  Stage& stage_;
  const Sphere& sphere_;
  RoutineId clock_;
  bool batched_;
  Range planes_;
  Index columns_, own_sticks_;
  Field<kernels::Slot> slots_, mirrors_;
  Field<std::int32_t> sources_, stick_of_column_;
  Field<kernels::StickHome> homes_;
  std::map<Backend*, Workspace> workspaces_;
};

}  // namespace gpugap::planewave
