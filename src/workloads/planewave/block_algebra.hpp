#pragma once

#include "backends/backend.hpp"

namespace gpugap::planewave {

/// Products of tall blocks of wave functions. At gamma a block counts as real, with twice the rows,
/// and so are the small matrices.
class BlockAlgebra {
 public:
  BlockAlgebra(Index sphere_size, bool gamma)
      : complex_(!gamma), rows_(gamma ? 2 * sphere_size : sphere_size) {}

  /// Doubles in each element of a small matrix.
  Index components() const { return complex_ ? 2 : 1; }

  struct Block {
    const Complex* values;
    Index columns;
  };

  /// matrix += this rank's part of left^H right.
  void add_overlap(Backend& on, double* matrix, Index leading, Block left, Block right) const {
    if (rows_ == 0) return;
    on.gemm({complex_, true, left.columns, right.columns, rows_, 1, 1, doubles(left.values), rows_,
             doubles(right.values), rows_, matrix, leading});
  }

  /// out = alpha block matrix + beta out, for `columns` columns.
  void combine(Backend& on, Complex* out, Index columns, Block block, const double* matrix,
               Index leading, double alpha, double beta) const {
    if (rows_ == 0) return;
    on.gemm({complex_, false, rows_, columns, block.columns, alpha, beta, doubles(block.values),
             rows_, matrix, leading, reinterpret_cast<double*>(out), rows_});
  }

 private:
  static const double* doubles(const Complex* values) {
    return reinterpret_cast<const double*>(values);
  }

  bool complex_;
  Index rows_;
};

}  // namespace gpugap::planewave
