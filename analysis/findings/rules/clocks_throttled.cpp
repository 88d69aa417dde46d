#include <algorithm>

#include "findings/rule.hpp"

namespace gpugap::clocks_throttled {
namespace {

constexpr Limit samples_share{0.5, Unit::share,
                              "minimum share of the timed samples in which the GPU was throttled"};
constexpr Limit least_share{0.15, Unit::share,
                            "minimum share of the run lost to the lower clock frequency"};
constexpr Limit usual_speed{0.6, Unit::share,
                            "a GPU held back only by its default power limit is reported only "
                            "below this share of its maximum clock frequency"};

double computing_seconds(const Subject& subject) {
  double seconds = 0;
  for (const Routine& routine : subject.run.routines) {
    const bool moves = routine.kind == Kind::copy || routine.kind == Kind::exchange;
    if (routine.parent.empty() && routine.role != Role::total && !moves && routine.gpu_s)
      seconds += std::min(*routine.gpu_s, subject.seconds(routine));
  }
  return std::min(seconds, subject.wall());
}

std::optional<Symptom> look(const Subject& subject) {
  const RunDetails& details = subject.run.details;
  const std::size_t throttled = details.get(facts::throttled_samples).value_or(Integers()).size();
  const std::size_t samples = subject.run.samples_s.size();
  if (throttled == 0 ||
      static_cast<double>(throttled) < samples_share * static_cast<double>(samples))
    return std::nullopt;
  const Names reasons = details.get(facts::throttle_reasons).value_or(Names());
  const double clock_mhz = details.get(facts::gpu_clock_mhz).value_or(0);
  const double most_mhz = details.get(facts::gpu_max_clock_mhz).value_or(0);
  const double limit_w = details.get(facts::gpu_power_limit_w).value_or(0);
  const double default_w = details.get(facts::gpu_default_power_limit_w).value_or(0);
  const double speed = clock_mhz / most_mhz;
  // A busy card meets its own power limit by design, and nobody can lift that.
  if (reasons == Names{power_cap_reason} && limit_w > 0 && limit_w >= default_w &&
      speed > usual_speed)
    return std::nullopt;

  const double lost = computing_seconds(subject) * (1 - speed);
  if (!(lost >= least_share * subject.wall())) return std::nullopt;
  return Symptom{
      .time_s = lost,
      .evidence = fmt::format(
          "The GPU ran at {:.0f} of {:.0f} MHz, and was throttled in {} of {} samples: {}.{}",
          clock_mhz, most_mhz, throttled, samples, join(reasons, ", "),
          limit_w < default_w
              ? fmt::format(" Its power limit is set to {:.0f} W, of {:.0f} W.", limit_w, default_w)
              : ""),
      .assumption = "GPU time scaled with the clock frequency"};
}

}  // namespace

Rule rule() {
  return {.id = "clocks_throttled",
          .title = "The GPU is throttled",
          .meaning =
              "Overheating or a power limit keeps the GPU below its maximum clock frequency, so "
              "kernels run more slowly.",
          .remedy =
              "Try another node, and send your site's support the output of nvidia-smi -q -d "
              "PERFORMANCE,POWER,TEMPERATURE.",
          .detection = "NVML reports throttling while a case is being timed.",
          .thresholds = {samples_share, least_share, usual_speed},
          .look = look};
}

}  // namespace gpugap::clocks_throttled
