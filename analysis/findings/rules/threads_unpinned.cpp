#include <algorithm>

#include "findings/evidence/overhead.hpp"

namespace gpugap::threads_unpinned {
namespace {

std::optional<Symptom> look(const Subject& subject) {
  const auto note = subject.run.details.get(facts::threads_not_bound);
  if (!note || subject.run.threads.value_or(1) * subject.run.ranks.value_or(1) < 2)
    return std::nullopt;
  Routines steps = subject.top_steps_on(Place::host);
  if (!subject.on_gpu()) steps = subject.top_steps_on(Place::unknown);
  std::ranges::stable_sort(steps, std::greater(),
                           [&](const Routine* step) { return subject.loss_in({step}); });
  const double seconds = subject.seconds(steps);
  if (steps.empty() || seconds < real_share * subject.wall()) return std::nullopt;
  Symptom symptom{.routine = steps.front(),
                  .evidence = fmt::format(
                      "The program says \"{}\", and work on the host takes {} of the run: {}.",
                      *note, subject.percent(seconds), list_of(subject, steps))};
  // Only a run that differs in little else shows what it costs.
  const Run* base = subject.baseline;
  if (base == nullptr || base->device != subject.run.device || base->ranks != subject.run.ranks ||
      base->threads != subject.run.threads || base->details.has(facts::threads_not_bound))
    return symptom;
  const double lost_s = subject.loss_in(steps);
  if (!subject.matters(lost_s)) return std::nullopt;
  symptom.time_s = seconds;
  symptom.lost_s = lost_s;
  symptom.best_case_s = subject.wall() - lost_s;
  symptom.assumption = "that work were as fast as in the baseline";
  return symptom;
}

}  // namespace

Rule rule() {
  return {.id = "threads_unpinned",
          .title = "The threads are not bound to cores",
          .meaning =
              "Unbound threads migrate between cores, lose their cached data and may end up "
              "sharing a core. The other threads then wait for the slowest.",
          .remedy = "Bind each thread to a core of its own.",
          .detection =
              "The program's log says that its threads are not bound, and a large share of the run "
              "is host work. If the baseline is a bound run with the same ranks and threads, that "
              "work must also be slower than there.",
          .thresholds = {real_share, matters_if_behind, matters_otherwise},
          .look = look};
}

}  // namespace gpugap::threads_unpinned
