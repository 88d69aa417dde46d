#include "timing/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "results/statistics.hpp"

namespace gpugap {
namespace {

constexpr double shortest_sample_s = 2e-3;  // Below this, synchronising shows in the figure.
constexpr double warm_up_s = 0.1;  // An idle GPU takes about this long to raise its clocks.
constexpr double min_sampling_s = 0.2;
constexpr double wanted_error = 0.005;
constexpr std::size_t min_samples = 3;
constexpr std::size_t min_steady_samples = 10;
constexpr std::size_t max_samples = 1000;

std::int64_t passes_per_sample(double pass_s) {
  return std::llround(std::ceil(shortest_sample_s / std::max(pass_s, 1e-8)));
}

std::int64_t warm_up(const TimePasses& time_passes, double cold_pass_s, double max_seconds) {
  // The cold pass is warm-up enough for long passes. It is not trusted to say that they are long.
  if (cold_pass_s > max_seconds && cold_pass_s > 1) return 0;
  std::int64_t passes = 1;
  double spent = 0;
  while (true) {
    const double seconds = time_passes(passes);
    const std::int64_t enough = passes_per_sample(seconds / static_cast<double>(passes));
    spent += seconds;
    if (spent >= std::min(warm_up_s, max_seconds) && enough <= 2 * passes) return enough;
    passes = std::min(enough, 10 * passes);
  }
}

bool sampled_enough(const std::vector<double>& seconds, double spent, double max_seconds) {
  // A very slow variant must not hold the job up, however few samples that leaves.
  if (spent >= 10 * std::max(max_seconds, 1.0) || seconds.size() >= max_samples) return true;
  if (spent >= max_seconds) return seconds.size() >= min_samples;
  return seconds.size() >= min_steady_samples && spent >= min_sampling_s &&
         median_error(seconds) <= wanted_error * median(seconds);
}

}  // namespace

Samples take_samples(const TimePasses& time_passes, double cold_pass_s, double max_seconds) {
  const std::int64_t warmed = warm_up(time_passes, cold_pass_s, max_seconds);
  Samples samples{.passes_each = std::max<std::int64_t>(warmed, 1)};
  double spent = 0;
  while (!sampled_enough(samples.seconds, spent, max_seconds)) {
    const double seconds = time_passes(samples.passes_each);
    if (warmed == 0 && samples.seconds.empty() && seconds < warm_up_s) {
      return take_samples(time_passes, seconds, max_seconds);
    }
    samples.seconds.push_back(seconds / static_cast<double>(samples.passes_each));
    spent += seconds;
  }
  return samples;
}

int breakdown_sample_count(const Samples& samples, double max_seconds) {
  constexpr double most = 15;
  const double sample_s = median(samples.seconds) * static_cast<double>(samples.passes_each);
  const auto affordable = static_cast<int>(std::clamp(max_seconds / 2 / sample_s, 1.0, most));
  return affordable % 2 == 1 ? affordable : affordable - 1;
}

}  // namespace gpugap
