#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace gpugap {

/// Runs this many passes back to back and returns their time on the slowest rank. All ranks get
/// the same figure, so all take the same decisions.
using TimePasses = std::function<double(std::int64_t passes)>;

struct Samples {
  std::vector<double> seconds;  ///< Per pass.
  std::int64_t passes_each = 1;
};

/// Warms up by time, then samples until the median is steady or `max_seconds` have gone.
Samples take_samples(const TimePasses& time_passes, double cold_pass_s, double max_seconds);

/// How many samples to take with the routine timers on. Odd, so that one of them is the median.
int breakdown_sample_count(const Samples& samples, double max_seconds);

}  // namespace gpugap
