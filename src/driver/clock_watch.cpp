#include "driver/clock_watch.hpp"

#include <algorithm>

#include "results/facts.hpp"
#include "results/statistics.hpp"
#include "sensors/periodic.hpp"
#include "timing/clock.hpp"

namespace gpugap {
namespace {

constexpr std::chrono::milliseconds period{25};
constexpr unsigned reason_bits = 9;

}  // namespace

ClockWatch::ClockWatch(std::optional<nvml::Device> device) : device_(device) {
  if (!device_) return;
  thread_ = read_periodically(period, [this] {
    if (const auto reading = device_->read()) readings_.push_back({*reading, steady_seconds()});
  });
}

// A sample between two readings gets the earlier one.
std::vector<ClockWatch::Timed> ClockWatch::readings_of(Span sample) const {
  auto first = std::ranges::lower_bound(readings_, sample.start, {}, &Timed::at);
  const auto end = std::ranges::upper_bound(readings_, sample.end, {}, &Timed::at);
  if (first == end && first != readings_.begin()) --first;
  return {first, end};
}

namespace {

/// Collective. `marks` has this rank's, by sample and then by reason.
void add_throttling(const Communicator& ranks, std::vector<double>& marks, std::size_t samples,
                    RunDetails& details) {
  ranks.sum(marks);
  Integers throttled;
  std::uint64_t reasons = 0;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    if (marks[i] > 0 && i < samples) throttled.push_back(static_cast<std::int64_t>(i));
    if (marks[i] > 0 && i >= samples) reasons |= 1U << (i - samples);
  }
  details.set(facts::throttled_samples, throttled);
  details.set(facts::throttle_reasons, nvml::name_reasons(reasons));
}

struct Series {
  std::vector<double> clock_mhz, memory_clock_mhz, power_state, power_w;

  void add(const nvml::Reading& reading) {
    clock_mhz.push_back(reading.clock_mhz);
    if (reading.memory_clock_mhz) memory_clock_mhz.push_back(*reading.memory_clock_mhz);
    if (reading.power_state) power_state.push_back(*reading.power_state);
    if (reading.power_w) power_w.push_back(*reading.power_w);
  }
};

std::optional<double> median_if_any(const std::vector<double>& values) {
  return values.empty() ? std::nullopt : std::optional(median(values));
}

}  // namespace

RunDetails ClockWatch::finish(const Communicator& ranks, const std::vector<Span>& samples) {
  thread_ = {};
  const double max_mhz = device_ ? device_->max_clock_mhz().value_or(0) : 0;
  // By sample, and then by reason.
  std::vector<double> marks(samples.size() + reason_bits);
  Series series;
  for (std::size_t sample = 0; sample < samples.size() && max_mhz > 0; ++sample) {
    for (const Timed& reading : readings_of(samples[sample])) {
      series.add(reading);
      if (reading.clock_mhz >= max_mhz || nvml::name_reasons(reading.reasons).empty()) continue;
      marks[sample] = 1;
      for (unsigned bit = 0; bit < reason_bits; ++bit)
        marks[samples.size() + bit] += static_cast<double>(reading.reasons >> bit & 1U);
    }
  }
  const double slowness =
      series.clock_mhz.empty() ? -1 : max_mhz / std::max(median(series.clock_mhz), 1.0);
  const double worst = ranks.max(slowness);
  if (worst < 0) return {};
  const bool reports = ranks.max(slowness == worst ? ranks.rank() : -1) == ranks.rank();

  RunDetails details;
  const auto share = [&](const RunFact<double>& fact, const std::optional<double>& own) {
    const double value = ranks.max(reports ? own.value_or(-1) : -1);
    if (value >= 0) details.set(fact, value);
  };
  share(facts::gpu_clock_mhz, median_if_any(series.clock_mhz));
  share(facts::gpu_memory_clock_mhz, median_if_any(series.memory_clock_mhz));
  share(facts::gpu_power_state, median_if_any(series.power_state));
  share(facts::gpu_power_w, median_if_any(series.power_w));
  share(facts::gpu_max_clock_mhz, max_mhz);
  share(facts::gpu_power_limit_w, reports ? device_->power_limit_w() : std::nullopt);
  share(facts::gpu_default_power_limit_w,
        reports ? device_->default_power_limit_w() : std::nullopt);

  add_throttling(ranks, marks, samples.size(), details);
  return details;
}

}  // namespace gpugap
