#include "findings/evidence/host_work.hpp"

#include <algorithm>
#include <cmath>

#include "compare/attribution.hpp"

namespace gpugap {
namespace {

bool computes(const Routine& routine) {
  return is_computing(routine.kind) && routine.seconds() > 0.0 && routine.calls.value_or(1) > 0;
}

HostPart part_of(const Subject& subject, const Routine& routine, double seconds,
                 std::int64_t calls) {
  HostPart part{.routine = &routine, .seconds = seconds, .calls = calls, .lost = seconds};
  const Routine* counterpart = subject.against_cpu() ? subject.in_baseline(routine) : nullptr;
  if (counterpart != nullptr)
    part.baseline_per_call = routine.calls ? per_call(*counterpart) : counterpart->seconds();
  // What a log leaves out for being short still took some time.
  if (counterpart == nullptr && subject.against_cpu())
    part.lost -= subject.baseline->details.get(facts::shortest_printed_s).value_or(0);
  if (part.baseline_per_call) {
    part.lost -= *part.baseline_per_call * static_cast<double>(calls);
    if (calls == routine.calls) part.lost = std::min(part.lost, subject.loss(routine).value_or(0));
  }
  part.counted = part.lost;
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
  const Routine* counterpart = subject.against_cpu() ? subject.in_baseline(routine) : nullptr;
  if (counterpart == nullptr || routine.place != Place::host) return std::nullopt;
  const auto work_and_error = [](const Routine& each) {
    return std::pair(
        *each.seconds() - each.details.get(waiting_s).value_or(0) - driving_seconds(each),
        each.details.get(error_s).value_or(0));
  };
  const auto [work_s, error] = work_and_error(routine);
  const auto [baseline_s, baseline_error] = work_and_error(*counterpart);
  const double lost_s =
      std::min(work_s - baseline_s, routine.details.get(gpu_idle_s).value_or(work_s));
  if (baseline_s <= 0 || lost_s <= std::hypot(error, baseline_error)) return std::nullopt;
  return HostPart{.routine = &routine,
                  .seconds = work_s,
                  .calls = 1,
                  .baseline_per_call = baseline_s,
                  .lost = lost_s,
                  .counted = lost_s};
}

/// Of a group of calls. Absent if the run does not know when its GPU was idle.
Seconds idle_time_in(const Subject& subject, const Routine& group) {
  if (!subject.run.details.has(facts::gpu_idle_s)) return std::nullopt;
  return group.details.get(facts::routine::gpu_idle_s).value_or(0) +
         sum_of(steps_in(subject.run, &group), facts::routine::gpu_idle_s);
}

/// Those that worked in it on all ranks. Absent without samples.
std::optional<double> threads_in(const Run& run, const Routine* routine) {
  const auto each =
      routine == nullptr ? std::nullopt : routine->details.get(facts::routine::threads);
  return each ? std::optional(*each * static_cast<double>(run.ranks.value_or(1))) : std::nullopt;
}

bool worth_a_finding(const Subject& subject, const HostWork& work) {
  if (work.steps.empty() && !work.split) return false;
  if (work.chief().baseline_per_call && !work.chief().is_movable())
    return subject.matters(work.counted());
  return work.counted() >= host_share_alone * subject.wall();
}

}  // namespace

double HostWork::steps_sum(double HostPart::*figure) const {
  double sum = 0;
  for (const HostPart& step : steps) sum += step.counted > 0 ? std::max(step.*figure, 0.0) : 0;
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
      if (all_movable && step.is_movable()) step.counted = step.seconds;
      // Host work behind the GPU's, or before it, keeps no GPU waiting.
      if (const Seconds idle_s = idle_time_in(subject, routine)) {
        step.seconds = std::min(step.seconds, *idle_s);
        step.lost = std::min(step.lost, *idle_s);
        step.counted = std::min(step.counted, *idle_s);
      }
    } else if (const auto part = host_calls_of(subject, routine)) {
      if (!work.split || part->lost > work.split->lost) work.split = part;
    }
  }
  std::ranges::stable_sort(work.steps, std::greater(), &HostPart::counted);
  if (worth_a_finding(subject, work)) return work;
  if (!all_movable || subject.has_calls() || subject.run.is_loop() || !subject.against_cpu() ||
      subject.is_behind())
    return std::nullopt;
  // A job that wins would win by more without it, though the CPU run pays as much.
  for (HostPart& step : work.steps) step.counted = step.seconds;
  std::ranges::stable_sort(work.steps, std::greater(), &HostPart::counted);
  work.split.reset();
  work.is_no_loss = true;
  return work.counted() >= host_share_alone * subject.wall() ? std::optional(work) : std::nullopt;
}

std::string fewer_threads_in(const Subject& subject, const Routine& routine) {
  if (!subject.against_cpu()) return "";
  const auto own = threads_in(subject.run, &routine);
  const auto counterpart = threads_in(*subject.baseline, subject.in_baseline(routine));
  // Threads that wait for each other at times count for less than one.
  if (!own || !counterpart || static_cast<double>(fewer_by.value) * *own > std::ceil(*counterpart))
    return "";
  return fmt::format(" on {}, against {}", counted(std::llround(*own), "thread"),
                     std::llround(*counterpart));
}

bool is_short_of_threads(const Subject& subject, const HostWork& work) {
  constexpr std::ptrdiff_t several_functions = 3;
  if (!subject.has_calls() || !subject.against_cpu()) return false;
  const Run& run = subject.run;
  const Run& base = *subject.baseline;
  const auto far_fewer = [](Count own, Count theirs) {
    return own && theirs && fewer_by * *own <= *theirs;
  };
  const auto asked = [](const Run& each) {
    return each.ranks && each.threads ? Count(*each.ranks * *each.threads) : std::nullopt;
  };
  const auto starved = [&](const HostPart& part) {
    return !fewer_threads_in(subject, *part.routine).empty();
  };
  if (far_fewer(run.cores, base.cores) || far_fewer(asked(run), asked(base))) return true;
  // One function may have lost its threads in the port. Several show the launch.
  return starved(work.chief()) && (far_fewer(run.ranks, base.ranks) ||
                                   std::ranges::count_if(work.steps, starved) >= several_functions);
}

Symptom symptom_of(const HostWork& work) {
  return {.routine = work.chief().routine,
          .time_s = work.sum(&HostPart::seconds),
          .lost_s = work.sum(&HostPart::lost)};
}

void estimate_best_case(const Subject& subject, const HostWork& work, Symptom& symptom) {
  if (!work.chief().baseline_per_call || work.chief().is_movable() || subject.has_calls() ||
      work.is_no_loss) {
    symptom.best_case_s = subject.wall() - (subject.has_calls() ? *symptom.time_s : work.counted());
    symptom.assumption = "the host work took no time";
    return;
  }
  double best = subject.wall();
  double rest = subject.wall() - *subject.baseline->wall_s;
  const Routine* largest_ported = nullptr;
  for (const Routine* step : steps_in(subject.run, nullptr)) {
    const Routine* counterpart = subject.in_baseline(*step);
    if (counterpart == nullptr) continue;
    rest -= subject.seconds(*step) - *counterpart->seconds();
    if (step->place != Place::device) {
      best -= std::max(subject.loss(*step).value_or(0), 0.0);
    } else if (largest_ported == nullptr || step->seconds() > largest_ported->seconds()) {
      largest_ported = step;
    }
  }
  symptom.best_case_s = std::min(best - std::max(rest, 0.0), subject.wall() - work.counted());
  symptom.assumption = "all host work were as fast as in the CPU run";
  if (largest_ported != nullptr && subject.loss(*largest_ported) > 0.0) {
    symptom.assumption +=
        fmt::format(" (even {}, which does run on the GPU, loses: {} against {})",
                    largest_ported->name, format_seconds(*largest_ported->seconds()),
                    format_seconds(*subject.in_baseline(*largest_ported)->seconds()));
  }
}

}  // namespace gpugap
