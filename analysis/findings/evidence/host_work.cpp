#include "findings/evidence/host_work.hpp"

#include <algorithm>
#include <cmath>

#include "compare/attribution.hpp"

namespace gpugap {
namespace {

bool computes(const Routine& routine) {
  constexpr std::array kinds{Kind::fft, Kind::blas, Kind::conv, Kind::eigensolver, Kind::other};
  return std::ranges::count(kinds, routine.kind) > 0 && routine.seconds() > 0.0 &&
         routine.calls.value_or(1) > 0;
}

HostPart part_of(const Subject& subject, const Routine& routine, double seconds,
                 std::int64_t calls) {
  HostPart part{.routine = &routine, .seconds = seconds, .calls = calls, .lost = seconds};
  const Routine* twin = subject.against_cpu() ? subject.in_baseline(routine) : nullptr;
  if (twin != nullptr) part.baseline_per_call = routine.calls ? per_call(*twin) : twin->seconds();
  // What a log leaves out for being short still took some time.
  if (twin == nullptr && subject.against_cpu())
    part.lost -= subject.baseline->details.get(facts::shortest_printed_s).value_or(0);
  if (part.baseline_per_call) {
    part.lost -= *part.baseline_per_call * static_cast<double>(calls);
    if (calls == routine.calls) part.lost = std::min(part.lost, subject.loss(routine).value_or(0));
  }
  return part;
}

/// The calls that ran on the host, of a timer that also ran on the GPU.
std::optional<HostPart> host_calls_of(const Subject& subject, const Routine& routine) {
  if (subject.has_calls() || !routine.gpu_s || !(routine.gpu_calls > 0) ||
      routine.gpu_calls >= routine.calls)
    return std::nullopt;
  const double share = 1 - *routine.gpu_s / *routine.seconds();
  const std::int64_t calls = *routine.calls - *routine.gpu_calls;
  // Timing a GPU call costs the host some microseconds, which are no host calls.
  if (static_cast<double>(calls) / static_cast<double>(*routine.calls) < host_calls_share ||
      share <= host_time_share)
    return std::nullopt;
  return part_of(subject, routine, share * subject.seconds(routine), calls);
}

/// Every program has some host code. It is a fault where it is slower than in the CPU run, beyond
/// what the samples could be out by, and works while the GPU waits.
std::optional<HostPart> sampled_part_of(const Subject& subject, const Routine& routine) {
  using namespace facts::routine;
  const Routine* twin = subject.against_cpu() ? subject.in_baseline(routine) : nullptr;
  if (twin == nullptr || routine.place != Place::host) return std::nullopt;
  const auto work_and_error = [](const Routine& each) {
    return std::pair(*each.seconds() - each.details.get(waiting_s).value_or(0),
                     each.details.get(error_s).value_or(0));
  };
  const auto [work_s, error] = work_and_error(routine);
  const auto [twin_s, twin_error] = work_and_error(*twin);
  const double lost_s = std::min(work_s - twin_s, routine.details.get(gpu_idle_s).value_or(work_s));
  if (twin_s <= 0 || lost_s <= std::hypot(error, twin_error)) return std::nullopt;
  return HostPart{.routine = &routine,
                  .seconds = work_s,
                  .calls = 1,
                  .baseline_per_call = twin_s,
                  .lost = lost_s};
}

bool worth_a_finding(const Subject& subject, const HostWork& work) {
  if (work.steps.empty() && !work.split) return false;
  if (work.chief().baseline_per_call && !work.chief().is_movable())
    return subject.matters(work.lost());
  return work.lost() >= host_share_alone * subject.wall();
}

}  // namespace

double HostWork::steps_lost() const {
  double sum = 0;
  for (const HostPart& step : steps) sum += std::max(step.lost, 0.0);
  return sum;
}

std::optional<HostWork> find_host_work(const Subject& subject, bool all_movable) {
  if (!subject.on_gpu()) return std::nullopt;
  HostWork work;
  const auto on_host = [](const Routine* routine) { return routine->place == Place::host; };
  for (const Routine& routine : subject.run.routines) {
    if (!computes(routine) || std::ranges::any_of(subject.ancestors(routine), on_host)) continue;
    if (routine.details.has(facts::routine::samples)) {
      if (const auto part = sampled_part_of(subject, routine)) work.steps.push_back(*part);
    } else if (routine.role != Role::total && on_host(&routine)) {
      HostPart& step = work.steps.emplace_back(
          part_of(subject, routine, subject.seconds(routine), routine.calls.value_or(1)));
      if (all_movable && step.is_movable()) step.lost = step.seconds;
    } else if (const auto part = host_calls_of(subject, routine)) {
      if (!work.split || part->lost > work.split->lost) work.split = part;
    }
  }
  std::ranges::stable_sort(work.steps, std::greater(), &HostPart::lost);
  return worth_a_finding(subject, work) ? std::optional(work) : std::nullopt;
}

void estimate_best_case(const Subject& subject, const HostWork& work, Symptom& symptom) {
  if (!work.chief().baseline_per_call || work.chief().is_movable()) {
    symptom.assumption = "the host work took no time";
    return;
  }
  double best = subject.wall();
  double rest = subject.wall() - *subject.baseline->wall_s;
  const Routine* largest_ported = nullptr;
  for (const Routine* step : steps_in(subject.run, nullptr)) {
    const Routine* twin = subject.in_baseline(*step);
    if (twin == nullptr) continue;
    rest -= subject.seconds(*step) - *twin->seconds();
    if (step->place != Place::device) {
      best -= std::max(subject.loss(*step).value_or(0), 0.0);
    } else if (largest_ported == nullptr || step->seconds() > largest_ported->seconds()) {
      largest_ported = step;
    }
  }
  symptom.best_case_s = std::min(best - std::max(rest, 0.0), subject.wall() - work.lost());
  symptom.assumption = "all host work were as fast as in the CPU run";
  if (largest_ported != nullptr && subject.loss(*largest_ported) > 0.0) {
    symptom.assumption +=
        fmt::format(" (even {}, which does run on the GPU, loses: {} against {})",
                    largest_ported->name, format_seconds(*largest_ported->seconds()),
                    format_seconds(*subject.in_baseline(*largest_ported)->seconds()));
  }
}

}  // namespace gpugap
