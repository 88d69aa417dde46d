#include "findings/subject.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare/attribution.hpp"
#include "results/facts.hpp"
#include "results/statistics.hpp"
#include "support/display.hpp"
#include "support/kernel_names.hpp"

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
  const Routine* counterpart = baseline == nullptr ? nullptr : baseline->routine(routine.key());
  return counterpart != nullptr && counterpart->seconds() ? counterpart : nullptr;
}

Seconds Subject::loss(const Routine& routine) const {
  const Routine* counterpart = in_baseline(routine);
  if (counterpart == nullptr || !routine.seconds()) return std::nullopt;
  double work = 1;
  if (routine.kind != Kind::setup && iterations_differ(*baseline, run) &&
      baseline->details.get(facts::iterations).value() > 0) {
    work = static_cast<double>(run.details.get(facts::iterations).value()) /
           static_cast<double>(baseline->details.get(facts::iterations).value());
  }
  // Fewer iterations must not make a loss look larger than it was.
  return seconds(routine) - untimed(*baseline, *counterpart) * std::max(work, 1.0);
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
    if (routine.kind != kind || routine.details.holds(facts::routine::runs_beside) ||
        std::ranges::any_of(ancestors(routine), covers))
      continue;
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

Routines Subject::marked(const RoutineFact<bool>& flag) const {
  Routines found;
  for (const Routine& routine : run.routines) {
    if (routine.details.holds(flag)) found.push_back(&routine);
  }
  std::ranges::stable_sort(found, std::greater(), &Routine::wall_s);
  return found;
}

double Subject::working_s() const {
  double once_s = run.details.get(facts::startup_s).value_or(0);
  if (once_s == 0) return wall();
  for (const Routine& routine : run.routines) {
    if (routine.kind == Kind::setup)
      once_s += routine.details.get(facts::routine::gpu_idle_s).value_or(0);
  }
  return std::max(wall() - once_s, 0.0);
}

bool Subject::is_much(double part_s, double share) const {
  return part_s >= share * wall() ||
         (part_s >= std::max<double>(share, share_after_start) * working_s() &&
          part_s >= matters_if_behind * wall());
}

std::int64_t Subject::in_whole_run(std::int64_t calls) const {
  if (!run.details.holds(facts::is_excerpt)) return calls;
  return std::llround(static_cast<double>(calls) *
                      std::clamp<double>(excerpt_stands_for_s / wall(), 1, most_excerpts));
}

double Subject::loss_in(const Routines& routines) const {
  double sum = 0;
  for (const Routine* routine : routines) sum += loss(*routine).value_or(seconds(*routine));
  return std::max(sum, 0.0);
}

bool Subject::read_counters() const {
  return std::ranges::any_of(run.routines, [](const Routine& routine) {
    return routine.details.has(facts::routine::counter_samples) ||
           routine.details.holds(facts::routine::is_tracing);
  });
}

bool Subject::is_behind() const { return baseline != nullptr && beats(*baseline, run); }

bool Subject::matters(double lost_s) const {
  const double share = is_behind() ? matters_if_behind : matters_otherwise;
  return lost_s >= std::max(share * wall(), run.coverage.rounding_s);
}

bool is_computing(Kind kind) {
  constexpr std::array kinds{Kind::fft, Kind::blas, Kind::conv, Kind::eigensolver, Kind::other};
  return std::ranges::count(kinds, kind) > 0;
}

double driving_seconds(const Routine& function) {
  return function.details.get(facts::routine::issuing_s).value_or(0) +
         function.details.get(facts::routine::staging_s).value_or(0);
}

std::string brief_name(const Routine& routine) {
  constexpr std::size_t longest = 80;
  const bool is_kernel = routine.kind == Kind::other && routine.place == Place::device &&
                         routine.details.has(facts::routine::launches);
  const auto shape = routine.details.get(facts::routine::shape);
  if (!is_kernel) return shortened(printable(routine.name), 2 * longest);
  return shortened(printable(brief_kernel_name(shape ? routine.parent : routine.name)), longest);
}

std::string Subject::percent(double part_s) const {
  return fmt::format("{:.0f}%", 100 * std::min(part_s / wall(), 1.0));
}

}  // namespace gpugap
