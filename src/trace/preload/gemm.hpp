#pragma once

#include "preload/shape.hpp"

namespace gpugap::preload {

/// A matrix multiplication, column-major as in BLAS.
struct Gemm {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  bool transpose_a = false;
  bool transpose_b = false;
  const char* precision = "other";
  bool complex = false;
  std::int64_t batch = 1;
  bool shared_a = false;

  /// From the s, d, c, z or h of a routine's name.
  void set_type(char letter) {
    const char lower = static_cast<char>(letter | 0x20);
    precision = lower == 'h' ? "fp16" : (lower == 's' || lower == 'c' ? "fp32" : "fp64");
    complex = lower == 'c' || lower == 'z';
  }

  /// A row-major product is the column-major product of the operands in the other order.
  void from_row_major() {
    std::swap(m, n);
    std::swap(transpose_a, transpose_b);
  }

  void describe(Shape& shape) const {
    shape.length("m", m);
    shape.length("n", n);
    shape.length("k", k);
    if (batch != 1) shape.length("batch", batch);
    shape.word("precision", precision);
    shape.flag("complex", complex);
    shape.flag("transpose_a", transpose_a);
    shape.flag("transpose_b", transpose_b);
    shape.flag("shared_a", shared_a && batch > 1);
  }
};

}  // namespace gpugap::preload
