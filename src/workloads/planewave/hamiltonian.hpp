#pragma once

#include "workloads/planewave/block_algebra.hpp"
#include "workloads/planewave/crystal.hpp"

namespace gpugap::planewave {

/// h_psi: kinetic energy, a local potential on the smooth grid, and separable projectors.
class Hamiltonian {
 public:
  Hamiltonian(Stage& stage, Crystal& crystal);

  /// init_us_2: builds the projectors of a k-point.
  void select(Vector k);
  void apply(Field<Complex>& psi, Field<Complex>& h_psi);

  Field<double>& potential() { return potential_; }

 private:
  void add_local(Field<Complex>& psi, Field<Complex>& h_psi);
  void add_projectors(Field<Complex>& psi, Field<Complex>& h_psi);

  Stage& stage_;
  Crystal& crystal_;
  Index size_, bands_, projector_count_;
  BlockAlgebra algebra_;
  Site init_us_2_, h_psi_, vloc_psi_, calbec_, add_vuspsi_;
  Vector k_;
  Field<double> potential_, projections_;
  Field<Complex> projectors_;
};

/// Gaussian orbitals of a width, as columns on this rank's part of the wave-function sphere.
void write_orbitals(Backend& on, Crystal& crystal, Field<Complex>& columns, Index count, Vector k,
                    double width, double noise, std::uint64_t seed);

}  // namespace gpugap::planewave
