#include <algorithm>

#include "compare/attribution.hpp"
#include "findings/evidence/gpu_work.hpp"
#include "findings/evidence/host_work.hpp"
#include "findings/evidence/overhead.hpp"

namespace gpugap::slow_kernel {
namespace {

using namespace facts::routine;

constexpr Limit far_under_roof{0.1, Unit::share,
                               "a kernel is slow if it is under this share of both its roofline "
                               "and the peak instruction rate"};
constexpr Limit long_timed_call_s{
    0.01, Unit::seconds,
    "in a log, minimum time per call for a timer to count as the GPU's own work"};
constexpr Limit timer_slowdown{
    1.25, Unit::factor, "in a log, minimum ratio of a GPU timer to the same timer in the CPU run"};

std::optional<double> share_of_limits(const Routine& kernel) {
  if (!kernel.details.has(roofline_share) || !kernel.details.has(issue_share)) return std::nullopt;
  return std::max(*kernel.details.get(roofline_share), *kernel.details.get(issue_share));
}

std::optional<Symptom> under_the_roofline(const Subject& subject) {
  const Routines kernels = subject.calls_where([](const Routine& call) {
    return is_costly(call) && share_of_limits(call).value_or(1) < far_under_roof;
  });
  const double seconds = working_seconds(subject, kernels);
  if (kernels.empty() || !subject.is_much(seconds)) return std::nullopt;
  return Symptom{.routine = kernels.front(),
                 .time_s = seconds,
                 .lost_s = loss_on_gpu(subject, kernels, seconds),
                 .evidence = fmt::format("{} reaches {:.2g}% of what the GPU's memory and "
                                         "arithmetic allow. Such kernels take {} of the time: {}.",
                                         brief_name(*kernels.front()),
                                         100 * *share_of_limits(*kernels.front()),
                                         subject.percent(seconds), list_of(subject, kernels))};
}

std::optional<Symptom> slower_than_the_cpu(const Subject& subject) {
  if (!subject.against_cpu() || !subject.is_behind()) return std::nullopt;
  const Routines calls = subject.calls_where(is_costly);
  double gpu_s = 0;
  for (const Routine* call : calls) gpu_s += std::min(*call->gpu_s, subject.seconds(*call));
  const Run& cpu = *subject.baseline;
  const double cpu_s =
      cpu.coverage.sees_functions
          ? cpu_time_of_gpu_work(subject) + cpu.details.get(facts::unexplained_s).value_or(0)
          : *cpu.wall_s;
  if (calls.empty() || !subject.matters(gpu_s - cpu_s)) return std::nullopt;
  return Symptom{.routine = calls.front(),
                 .time_s = gpu_s,
                 .lost_s = gpu_s - cpu_s,
                 .evidence = fmt::format(
                     "The GPU itself works for {}, where the CPU run needs at most {}: {}.",
                     format_seconds(gpu_s), format_seconds(cpu_s), list_of(subject, calls)),
                 .needs_counters = is_kernel(*calls.front()) && !was_counted(*calls.front())};
}

/// A timer that stands within others, or holds them, may have lost its time to any of those.
Routines timers_that_lose(const Subject& subject) {
  Routines timers = subject.top_steps_on(Place::device);
  std::erase_if(timers, [&](const Routine* timer) {
    const Seconds lost = subject.loss(*timer);
    return !is_computing(timer->kind) || !timer->parent.empty() ||
           !steps_in(subject.run, timer).empty() ||
           !(per_call(*timer) >= long_timed_call_s.value) || !lost ||
           subject.seconds(*timer) < timer_slowdown * (subject.seconds(*timer) - *lost);
  });
  std::ranges::stable_sort(timers, std::greater(),
                           [&](const Routine* timer) { return subject.loss(*timer); });
  return timers;
}

std::optional<Symptom> slower_timers(const Subject& subject) {
  constexpr std::size_t most_named = 3;
  const Run& run = subject.run;
  if (!subject.against_cpu() || !subject.is_behind() || run.is_loop() ||
      run.details.holds(facts::timers_are_asynchronous))
    return std::nullopt;
  const Routines timers = timers_that_lose(subject);
  const double lost_s = subject.loss_in(timers);
  if (timers.empty() || !subject.matters(lost_s)) return std::nullopt;
  Names named;
  for (const Routine* timer : timers) {
    if (named.size() == most_named) break;
    named.push_back(fmt::format("{} {} against {}", timer->name,
                                format_seconds(subject.seconds(*timer)),
                                format_seconds(*subject.in_baseline(*timer)->seconds())));
  }
  Symptom symptom{
      .routine = timers.front(),
      .time_s = subject.seconds(timers),
      .lost_s = lost_s,
      .evidence = "Work on the GPU takes longer than in the CPU run: " + join(named, ", ") + ".",
      .advice = "Use a card that is fast in double precision, and that no other process shares.",
      .best_case_s = subject.wall() - lost_s,
      .assumption = "that work were as fast as in the CPU run",
      .variant = "timer",
      .symptom_of = {"gpu_oversubscribed", "small_calls"}};
  // Then the GPU run's own cores would not match the CPU run either.
  if (const Count cores = subject.baseline->cores; run.cores && cores >= fewer_by * *run.cores) {
    symptom.evidence += fmt::format(" That run has {} cores, and this one {}.", *cores, *run.cores);
    symptom.variant = "timer against more cores";
  }
  return symptom;
}

std::optional<Symptom> look(const Subject& subject) {
  if (!subject.has_calls()) return slower_timers(subject);
  auto symptom = under_the_roofline(subject);
  if (!symptom) symptom = slower_than_the_cpu(subject);
  if (!symptom) return symptom;
  symptom->symptom_of = {"gpu_oversubscribed", "low_parallelism",     "uncoalesced_access",
                         "managed_memory",     "tensor_cores_unused", "layout_conversion",
                         "small_calls"};
  if (!is_kernel(*symptom->routine)) {
    symptom->variant = "library";
    symptom->advice = "Try the library's other algorithms for this call, or do it on the host.";
  }
  return symptom;
}

}  // namespace

Rule rule() {
  return {.id = "slow_kernel",
          .title = "The work on the GPU is itself slow",
          .meaning =
              "The GPU is busy, but does the work more slowly than the CPU, or far below its "
              "hardware limits. No more specific cause was found.",
          .remedy =
              "Look in that kernel for atomics on few addresses, warp divergence, and register "
              "spills. Nsight Compute says which it is.",
          .detection =
              "In a trace, the GPU time of expensive calls exceeds the CPU run's time for the same "
              "work; or, with gpugap trace --metrics flops,bytes, an expensive kernel is far below "
              "its limits. In a log, a timer of long GPU calls is slower than the same timer in "
              "the CPU run.",
          .thresholds = {costly_call_s, far_under_roof, long_timed_call_s, timer_slowdown,
                         real_share, share_after_start, matters_if_behind},
          .look = look};
}

}  // namespace gpugap::slow_kernel
