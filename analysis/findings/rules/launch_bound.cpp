#include <algorithm>

#include "findings/evidence/overhead.hpp"
#include "findings/evidence/pacing.hpp"

namespace gpugap::launch_bound {
namespace {

constexpr Limit empty_share{
    0.5, Unit::share,
    "in a case, minimum share of a pass that the same number of empty kernels takes"};
constexpr Limit launching_share{0.4, Unit::share,
                                "in a log, minimum share of the run in the launch timers"};
constexpr Limit launched_step_s{1.5e-3, Unit::seconds,
                                "in a log, maximum time per step; in longer steps, the launch "
                                "timers wait for space in the GPU's queue"};

std::optional<Symptom> timed_launching(const Subject& subject) {
  Routines rows = subject.marked(facts::routine::launches_work);
  std::erase_if(rows, [](const Routine* row) { return row->role != Role::step; });
  const auto steps = static_cast<double>(subject.run.parameters.get(keys::steps).value_or(0));
  if (subject.wall() > launched_step_s * steps) return std::nullopt;
  auto symptom = overhead(subject, rows, launching_share, "Launching work on the GPU takes");
  if (!symptom) return symptom;
  symptom->assumption.clear();  // The GPU works meanwhile, for a time that the log does not show.
  symptom->symptom_of = {"gpu_oversubscribed"};
  return symptom;
}

std::optional<Symptom> empty_launches_take_as_long(const Subject& subject) {
  const RunDetails& details = subject.run.details;
  const Count kernels = details.get(facts::kernels_per_pass);
  const double share = details.get(facts::launch_share).value_or(0);
  if (kernels < 2 || share < empty_share) return std::nullopt;
  const Routines steps = subject.of_kind(Kind::other);
  return Symptom{
      .routine = steps.empty() ? nullptr : steps.front(),
      .time_s = share * subject.wall(),
      .evidence = fmt::format(
          "A pass has {} kernels of {}. With no work in it, each still takes {}{}.", *kernels,
          format_seconds(subject.wall() / static_cast<double>(*kernels)),
          format_seconds(details.get(facts::launch_s).value_or(0)),
          details.holds(facts::synchronizes_each_launch) ? ", its synchronisation included" : ""),
      .advice = "Synchronise less often, replay the launches as a CUDA graph, or fuse the kernels.",
      .assumption = "launching cost nothing"};
}

std::optional<Symptom> look(const Subject& subject) {
  if (subject.run.details.has(facts::launch_share)) return empty_launches_take_as_long(subject);
  if (!subject.has_calls()) return timed_launching(subject);
  const Pacing pacing(subject);
  const Routines kernels = pacing.short_kernels();
  if (subject.in_whole_run(calls_in(kernels)) < many_calls) return std::nullopt;
  auto symptom = pacing.cost_of(kernels, "Short kernels take");
  if (!symptom) return symptom;
  symptom->symptom_of = {"gpu_oversubscribed"};
  if (pacing.is_mixed()) symptom->symptom_of.emplace_back("small_calls");
  if (pacing.waits_expose_launches()) symptom->goes_with = {"sync_bound"};
  return symptom;
}

}  // namespace

Rule rule() {
  return {
      .id = "launch_bound",
      .title = "Kernels are shorter than their launch",
      .meaning =
          "Launching a kernel costs the host several microseconds. These kernels finish sooner "
          "than that, so the GPU keeps waiting for the next one.",
      .remedy = "Fuse these kernels, give each more work, or replay them as a CUDA graph.",
      .detection =
          "In a case, launching empty kernels takes much of the time of a pass. In a trace, many "
          "short kernels take a large share of the run or cause a loss against the CPU run, "
          "counting a framework's time to issue them. In a log, the launch timers take a large "
          "share of short steps.",
      .thresholds = {empty_share, launching_share, launched_step_s, many_calls,
                     excerpt_stands_for_s, most_excerpts, short_kernel_s, paced_share, real_share,
                     share_after_start, matters_if_behind, matters_otherwise, least_gain},
      .look = look};
}

}  // namespace gpugap::launch_bound
