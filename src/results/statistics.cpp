#include "results/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "results/facts.hpp"

namespace gpugap {

double median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double spread(const std::vector<double>& values) {
  constexpr double normal_sigma_per_deviation = 1.4826;
  const double middle = median(values);
  std::vector<double> deviations(values.size());
  std::ranges::transform(values, deviations.begin(),
                         [&](double value) { return std::abs(value - middle); });
  return normal_sigma_per_deviation * median(deviations);
}

double median_error(const std::vector<double>& values) {
  constexpr double median_over_mean_error = 1.2533;
  if (values.empty()) return 0;
  return median_over_mean_error * spread(values) / std::sqrt(static_cast<double>(values.size()));
}

double core_wait(const Run& run) { return run.details.get(facts::core_wait_s).value_or(0); }

namespace {

double scatter_between(const Run& fast, const Run& slow) {
  // Neighbouring samples drift together, so many of them do not undo the spread.
  const double scatter =
      std::max(std::hypot(spread(fast.samples_s), spread(slow.samples_s)),
               3 * std::hypot(median_error(fast.samples_s), median_error(slow.samples_s)));
  // A few wild samples must not hide a gap that every one of them shows.
  if (std::min(fast.samples_s.size(), slow.samples_s.size()) < 3) return scatter;
  const double undisturbed_s = median(slow.samples_s) - core_wait(slow);
  const bool lie_far_apart = std::min(std::ranges::min(slow.samples_s), undisturbed_s) >
                             2 * std::ranges::max(fast.samples_s);
  return lie_far_apart ? std::min(scatter, (undisturbed_s - median(fast.samples_s)) / 2) : scatter;
}

}  // namespace

double noise_between(const Run& a, const Run& b) {
  // Two launches of one case differ by this much, however steady each is.
  constexpr double launch_to_launch = 0.03;
  const Run& slow = a.wall_s > b.wall_s ? a : b;
  const Run& fast = a.wall_s > b.wall_s ? b : a;
  // The slower one might have been that much faster, and the faster one only leads by more.
  return core_wait(slow) +
         std::max({launch_to_launch * fast.wall_s.value_or(0), scatter_between(fast, slow),
                   a.resolution_s.value_or(0), b.resolution_s.value_or(0)});
}

bool beats(const Run& a, const Run& b) {
  return a.is_timed() && b.is_timed() && *b.wall_s - *a.wall_s > noise_between(a, b);
}

}  // namespace gpugap
