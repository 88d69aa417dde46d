#include <algorithm>

#include "findings/evidence/collectives.hpp"
#include "findings/evidence/overhead.hpp"
#include "findings/evidence/staging.hpp"

namespace gpugap::exchange_bound {
namespace {

constexpr Limit least_share{0.3, Unit::share,
                            "minimum share of the run in packing, exchanging and waiting"};
constexpr Limit inherent_share{0.65, Unit::share,
                               "minimum share of the run in exchanges for work that spends up to "
                               "half its time there even at best, such as a bare distributed FFT"};

Routines exchanging_in(const Subject& subject) {
  Routines parts = subject.parts_of(Kind::exchange);
  // On one rank, a program's exchange timers time mere reordering.
  if (parts.empty() || subject.run.ranks == 1) return {};
  for (const Routine* wait : subject.parts_of(Kind::sync)) {
    if (wait->place != Place::device) parts.push_back(wait);
  }
  return parts;
}

std::optional<Symptom> look(const Subject& subject) {
  const Run& run = subject.run;
  if (run.details.has(facts::collectives_per_pass)) return staged_collectives(subject, least_share);
  const Routines parts = exchanging_in(subject);
  if (subject.read_counters()) return std::nullopt;
  double share = run.details.holds(facts::exchange_is_inherent) ? inherent_share : least_share;
  if (subject.is_much(sum_of(parts, facts::routine::gpu_idle_s))) share = 0;
  auto symptom =
      overhead(subject, parts, share,
               run.details.has(facts::shown_rank) ? "Even on the busiest rank, exchanging takes"
                                                  : "Exchanging data between ranks takes");
  if (!symptom) return staged_exchange(subject);
  if (run.details.holds(facts::exchange_is_staged))
    symptom->evidence += " It is staged through the host.";
  if (run.nodes > 1) symptom->evidence += fmt::format(" The ranks span {} nodes.", *run.nodes);
  if (subject.baseline != nullptr) {
    // Its timers may have other names.
    const Subject base{*subject.baseline};
    symptom->lost_s = std::max(*symptom->time_s - base.seconds(exchanging_in(base)), 0.0);
  }
  symptom->symptom_of = {"gpu_oversubscribed", "load_imbalance"};
  symptom->advice.add("", {setting::fewer(setting::Layout::ranks)});
  return symptom;
}

}  // namespace

Rule rule() {
  return {.id = "exchange_bound",
          .title = "The ranks spend their time exchanging data",
          .meaning =
              "Communication between ranks takes a large share of the run. Each rank has too "
              "little work for the data that it must send, or the data take a slow path, such as "
              "through host memory.",
          .remedy = "Use fewer ranks, or give each rank more work.",
          .detection =
              "With several ranks, exchanges and waits for other ranks take a large share of the "
              "time or keep the GPU idle; or a log shows that data between GPUs are staged through "
              "the host; or staging takes a large share of a case of collectives. Traces with "
              "hardware counters are not checked.",
          .thresholds = {least_share, inherent_share, real_share, share_after_start, least_gain},
          .look = look};
}

}  // namespace gpugap::exchange_bound
