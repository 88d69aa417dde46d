#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "kernels/numbers.hpp"
#include "workloads/fft/spec/layout.hpp"

namespace gpugap::fft {

using Point = std::array<Index, 4>;

/// The seeded input, and what the definition of the DFT says of it. No FFT library is involved.
/// All arrays are this rank's part, on the host.
class Reference {
 public:
  Reference(const Parameters& parameters, Layout layout);

  Complex signal_at(const Point& point) const;
  void write_signal(std::byte* signal) const;

  /// The same on every rank: corners of the spectrum, and seeded points of every pool's batch.
  std::vector<Point> sampled_frequencies() const;
  /// This rank's terms of the direct sum for one frequency.
  Complex partial_sum(const Point& frequency) const;
  Complex spectrum_at(const std::byte* spectrum, const Point& frequency) const;

  /// The largest error of `result` as the signal times the size of the grid. NaN gives infinity.
  double round_trip_error(const std::byte* result) const;

  /// The largest error, relative to typical values, that rounding explains.
  double tolerance() const;
  double grid_size() const;

 private:
  Point row_start(Index row) const;
  Index rows() const;
  double load(const std::byte* array, Index i) const;

  Layout layout_;
  Index batch_;
  std::uint64_t seed_;
  bool real_;
  bool wide_;
};

}  // namespace gpugap::fft
