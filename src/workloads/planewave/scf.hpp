#pragma once

#include "workloads/planewave/band_solver.hpp"
#include "workloads/planewave/potential.hpp"

namespace gpugap::planewave {

/// The self-consistent loop. Every run() starts afresh from the same guess.
class Scf {
 public:
  explicit Scf(const Context& context);

  void run();

  /// Of the last iteration: the Harris-Foulkes energy without the ions' own, and its error
  /// estimate.
  double energy() const { return energy_; }
  double accuracy() const { return accuracy_; }
  double electrons() const { return electrons_; }

  /// The largest relative difference, at a few grid points, between the density that the FFTs gave
  /// and a direct sum over the plane waves of every band.
  double density_error();

  Exchanger& exchanger() { return stage_.exchanger; }

 private:
  void start();
  /// Hands the Hamiltonian its potential, and returns what the band energies count twice.
  double set_potential();
  double solve_bands();
  void sum_bands();
  void mix();
  double direct_density(Vector position);

  Stage stage_;
  Crystal crystal_;
  Hamiltonian hamiltonian_;
  BandSolver solver_;
  Potential potential_;
  Index bands_;
  double occupation_;  ///< Electrons in one band of one k-point.
  Site wfcinit_, potinit_, c_bands_, sum_band_, set_vrs_, mix_rho_;
  std::vector<Field<Complex>> psi_;
  Density input_, output_;
  Field<Complex> first_density_, work_;
  Field<double> ionic_, total_, smooth_density_;
  double energy_ = 0, accuracy_ = 0, electrons_ = 0;
};

}  // namespace gpugap::planewave
