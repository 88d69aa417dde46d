#pragma once

#include "workloads/planewave/hamiltonian.hpp"

namespace gpugap::planewave {

/// cegterg or regterg: block Davidson steps in the space of the bands and their preconditioned
/// residuals. The number of steps is fixed, so that every variant does exactly the same work.
class BandSolver {
 public:
  BandSolver(Stage& stage, Crystal& crystal, Hamiltonian& hamiltonian);

  /// Improves the bands of the k-point that the Hamiltonian has selected, and leaves them
  /// orthonormal. Returns their energies.
  std::vector<double> improve(Field<Complex>& psi, Vector k);

 private:
  void find_residuals(Field<Complex>& psi, Vector k);
  void build_subspace(Field<Complex>& psi);
  void diagonalise();
  void rotate(Field<Complex>& block, Field<Complex>& residual_block);

  Stage& stage_;
  Crystal& crystal_;
  Hamiltonian& hamiltonian_;
  Index size_, bands_, order_;
  BlockAlgebra algebra_;
  Site solver_, g_psi_, overlap_, update_, diagonalise_;
  Field<Complex> h_psi_, residuals_, h_residuals_, spare_;
  Field<double> projected_, h_matrix_, s_matrix_, energies_;
};

}  // namespace gpugap::planewave
