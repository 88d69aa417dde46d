#pragma once

#include "backends/cpu/butterflies.hpp"
#include "backends/cpu/fftw_plan.hpp"
#include "backends/cpu/vectors.hpp"

namespace gpugap::cpu {

/// Transforms the columns of a block in place, a strip of one cache line at a time. FFTW is often
/// built for narrower vectors than the processor's, so it gets only the lengths with a prime factor
/// past the largest radix.
class StripFft {
 public:
  StripFft(Index length, Index stride_bytes, Precision precision, Direction direction,
           Index vector_bytes = widest_vector_bytes());

  /// The width is rounded up to whole strips.
  void execute(std::byte* block, Index width_bytes) const;

  /// The results are left out of order: frequency k in the row places()[k].
  const std::vector<Index>& places() const { return places_; }
  const std::string& method() const { return method_; }

 private:
  std::vector<Butterflies> stages_;
  std::optional<FftwPlan> fftw_;
  std::vector<Index> places_;
  std::string method_;
};

}  // namespace gpugap::cpu
