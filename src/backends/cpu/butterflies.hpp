#pragma once

#include "backends/operations.hpp"

// Short transforms down the columns of a strip that is one cache line wide. The columns fill a
// vector register, so each does in its lanes what a scalar transform would.
namespace gpugap::cpu {

/// Each radix up to this has a kernel of its own. Larger primes share one, whose cost grows with
/// the square.
inline constexpr int largest_unrolled = 16;
inline constexpr int largest_radix = 127;

/// The butterflies of one stage. Each transforms `radix` rows in place, and then multiplies all
/// but the first by a twiddle.
struct Butterflies {
  using Kernel = void (*)(const Butterflies&, std::byte* strip);

  Kernel kernel = nullptr;
  double sign = -1;  ///< Of the exponent.
  Index radix = 0;
  Index leg_bytes = 0;
  std::vector<Index> starts;     ///< Of each one's first row, in bytes.
  std::vector<double> twiddles;  ///< Cosine and sine. Empty in the last stage.
  std::vector<double> roots;     ///< Likewise, for each multiple of a turn over `radix`.
};

bool has_kernel(Index radix);
Butterflies::Kernel kernel_for(Index radix, Precision precision, Index vector_bytes);

}  // namespace gpugap::cpu
