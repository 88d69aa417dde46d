#pragma once

#include <fftw3.h>

#include <memory>

#include "backends/operations.hpp"

namespace gpugap::cpu {

inline constexpr Index fftw_alignment = 16;  ///< In bytes.

/// Complex lines, transformed in place. The strides are counted in elements.
struct FftLines {
  fftw_iodim64 along;
  fftw_iodim64 across;
  Precision precision = Precision::fp64;
};

/// One FFTW plan, in one direction and either precision, for any arrays of the same alignment.
/// Threads may execute it at once; only one may plan.
class FftwPlan {
 public:
  /// For a shape that is not interleaved.
  FftwPlan(const FftShape& shape, Direction direction, int threads);
  FftwPlan(const FftLines& lines, Direction direction);

  void execute(void* in, void* out) const;
  const char* method() const { return measured_ ? "FFTW_MEASURE" : "FFTW_ESTIMATE"; }

 private:
  template <class Api>
  void plan(const std::vector<fftw_iodim64>& dimensions, Index bytes, bool in_place, int threads);
  template <class Api>
  void run(void* in, void* out) const;

  std::shared_ptr<void> plan_;
  Precision precision_;
  bool real_;
  bool forward_;
  bool measured_;
};

/// The bytes of one transform's signal and spectrum.
Index signal_bytes(const FftShape& shape);
Index spectrum_bytes(const FftShape& shape);
inline Index complex_bytes(Precision precision) { return precision == Precision::fp64 ? 16 : 8; }

/// With less work than this, a thread costs more than it gives.
inline constexpr Index bytes_per_thread = 1 << 16;
int useful_threads(const FftShape& shape);

}  // namespace gpugap::cpu
