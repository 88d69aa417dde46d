#pragma once

#include <memory>

#include "backends/operations.hpp"

namespace gpugap::cpu {

/// One FFTW plan, in one direction and either precision, for any arrays of the same alignment.
/// Threads may execute it at once; only one may plan.
class FftwPlan {
 public:
  /// Here an interleaved shape may be out of place.
  FftwPlan(const FftShape& shape, Direction direction, int threads);

  void execute(void* in, void* out) const;
  bool measured() const { return measured_; }

 private:
  template <class Api>
  void plan(const FftShape& shape, int threads);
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

}  // namespace gpugap::cpu
