#include <algorithm>

#include "findings/evidence/pacing.hpp"

namespace gpugap::sync_bound {
namespace {

constexpr CountLimit many_waits{200, Unit::count, "minimum number of waits"};
constexpr Limit longest_wait_s{
    100e-6, Unit::seconds, "maximum time counted for one wait; a longer wait has another cause"};

double waiting_seconds(const Subject& subject, const Routines& waiting) {
  double seconds = 0;
  for (const Routine* call : waiting) {
    const double work_s = computes_on_gpu(*call) ? *call->gpu_s : 0;
    seconds += std::clamp(working_seconds(subject, {call}) - work_s, 0.0,
                          longest_wait_s * static_cast<double>(*call->calls));
  }
  return seconds;
}

std::optional<Symptom> look(const Subject& subject) {
  const Pacing pacing(subject);
  if (subject.in_whole_run(pacing.waits()) < many_waits) return std::nullopt;
  const double waiting_s = waiting_seconds(subject, pacing.waiting());
  const double seconds =
      waiting_s + (pacing.waits_expose_launches() ? pacing.exposed_launches_s() : 0);
  if (!subject.is_much(seconds)) return std::nullopt;
  return Symptom{
      .routine = pacing.waiting().front(),
      .time_s = seconds,
      .lost_s = subject.against_cpu() ? seconds
                                      : seconds * subject.loss_in(pacing.waiting()) /
                                            std::max(subject.seconds(pacing.waiting()), 1e-9),
      .evidence = fmt::format("There are {} waits, for {} kernels and library calls: {}. With the "
                              "launch overhead that they expose, they take {} of the time.{}",
                              pacing.waits(), pacing.calls(), list_of(subject, pacing.waiting()),
                              subject.percent(seconds), called_from(pacing.waiting())),
      .assumption = seconds > 2 * waiting_s
                        ? "the waits were removed, and the launches between them were fused"
                        : "the queue stayed full",
      .symptom_of = {"gpu_oversubscribed"}};
}

}  // namespace

Rule rule() {
  return {.id = "sync_bound",
          .title = "The host waits for the GPU too often",
          .meaning =
              "The host often synchronises with the GPU, typically to read a small result such as "
              "a residual. Each wait drains the GPU's queue, so the GPU is idle until the next "
              "launch arrives.",
          .remedy = "Keep such results on the device, and read them only every few steps.",
          .detection =
              "In a trace, there are many synchronisations, copies of tiny results or library "
              "calls that return a scalar. Their cost, beyond the GPU's own work, is a large share "
              "of the run.",
          .thresholds = {many_waits, excerpt_stands_for_s, most_excerpts, tiny_result_bytes,
                         few_launches, longest_wait_s, real_share, share_after_start},
          .look = look};
}

}  // namespace gpugap::sync_bound
