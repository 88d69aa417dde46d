#include "findings/subject.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare/attribution.hpp"
#include "results/facts.hpp"
#include "results/statistics.hpp"

namespace gpugap {
namespace {

double untimed(const Run& run, const Routine& routine) {
  const double scale = run.breakdown_s > 0.0 ? *run.wall_s / *run.breakdown_s : 1;
  // A small correction is not worth figures that differ from the table's.
  return routine.seconds().value_or(0) * (std::abs(scale - 1) > 0.05 ? scale : 1);
}

}  // namespace

Seconds per_call(const Routine& routine) {
  if (!routine.seconds() || routine.calls.value_or(0) <= 0) return std::nullopt;
  return *routine.seconds() / static_cast<double>(*routine.calls);
}

double Subject::seconds(const Routine& routine) const { return untimed(run, routine); }

double Subject::seconds(const Routines& routines) const {
  double sum = 0;
  for (const Routine* routine : routines) sum += seconds(*routine);
  return sum;
}

const Routine* Subject::in_baseline(const Routine& routine) const {
  const Routine* twin = baseline == nullptr ? nullptr : baseline->routine(routine.key());
  return twin != nullptr && twin->seconds() ? twin : nullptr;
}

Seconds Subject::loss(const Routine& routine) const {
  const Routine* twin = in_baseline(routine);
  if (twin == nullptr || !routine.seconds()) return std::nullopt;
  double work = 1;
  if (routine.kind != Kind::setup && iterations_differ(*baseline, run) &&
      baseline->details.get(facts::iterations).value() > 0) {
    work = static_cast<double>(run.details.get(facts::iterations).value()) /
           static_cast<double>(baseline->details.get(facts::iterations).value());
  }
  // Fewer iterations must not make a loss look larger than it was.
  return seconds(routine) - untimed(*baseline, *twin) * std::max(work, 1.0);
}

Routines Subject::ancestors(const Routine& routine) const {
  Routines chain;
  for (const Routine* at = run.routine(routine.parent); at != nullptr;
       at = run.routine(at->parent)) {
    chain.push_back(at);
  }
  return chain;
}

Routines Subject::of_kind(Kind kind) const {
  // Copies or exchanges that are the work itself are no overhead.
  if (run.details.get(facts::work_kind) == name_of(kind)) return {};
  Routines steps;
  Routines totals;
  for (const Routine& routine : run.routines) {
    const auto covers = [&](const Routine* outer) {
      return outer->kind == kind || outer->kind == Kind::exchange;
    };
    if (routine.kind != kind || std::ranges::any_of(ancestors(routine), covers)) continue;
    (routine.role == Role::total ? totals : steps).push_back(&routine);
  }
  auto& larger = seconds(totals) > seconds(steps) ? totals : steps;
  std::ranges::stable_sort(larger, std::greater(),
                           [&](const Routine* routine) { return seconds(*routine); });
  return larger;
}

Routines Subject::calls_where(const Qualifies& qualifies) const {
  Routines found;
  if (!has_calls()) return found;
  for (const Routine& routine : run.routines) {
    if (routine.role != Role::step || routine.parent.empty() || !(routine.calls > 0) ||
        !qualifies(routine))
      continue;
    if (std::ranges::count(found, routine.parent, &Routine::key) == 0) found.push_back(&routine);
  }
  std::ranges::stable_sort(found, std::greater(), &Routine::wall_s);
  return found;
}

Routines Subject::parts_of(Kind kind) const {
  if (!has_calls()) return of_kind(kind);
  return calls_where([&](const Routine& call) { return call.kind == kind; });
}

Routines Subject::top_steps_on(Place place) const {
  Routines steps = steps_in(run, nullptr);
  std::erase_if(steps, [&](const Routine* step) { return step->place != place; });
  return steps;
}

bool Subject::matters(double lost_s) const {
  const bool behind = baseline != nullptr && beats(*baseline, run);
  const double share = behind ? matters_if_behind : matters_otherwise;
  return lost_s >= std::max(share * wall(), run.coverage.rounding_s);
}

std::string Subject::percent(double part_s) const {
  return fmt::format("{:.0f}%", 100 * std::min(part_s / wall(), 1.0));
}

}  // namespace gpugap
