#pragma once

#include "results/overview.hpp"

namespace gpugap::sampler {

/// A fixed number of slices, which double in length whenever the run outgrows them. Times are
/// seconds from its start.
class Timeline {
 public:
  /// Spreads `seconds` evenly from `start` to `end`.
  void add(double TimeSlice::*kind, double start, double end, double seconds);
  /// How much of that stretch the GPU is known to have been busy for, to the nearest slice.
  double gpu_seconds(double start, double end) const;
  std::vector<TimeSlice> slices(double end) const;

 private:
  static constexpr std::size_t count = 160;

  double part_in(std::size_t slice, double start, double end) const;

  std::vector<TimeSlice> slices_{count};
  double length_s_ = 0.01;
};

}  // namespace gpugap::sampler
