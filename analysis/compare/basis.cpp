#include "compare/basis.hpp"

#include <algorithm>

#include "results/facts.hpp"
#include "results/rescaling.hpp"

namespace gpugap {
namespace {

RunView itself(const Run& run) { return {RunView(), &run}; }

Count steps_of(const Run& run) {
  const Count steps = run.parameters.get(keys::steps);
  return run.is_timed() && steps > 0 ? steps : std::nullopt;
}

/// How many more calls the other run makes, as far as its length explains them. The layout sets the
/// counts of an exchange.
std::optional<double> growth(const Routine& routine, const Run& other, double factor) {
  const Routine* counterpart = other.routine(routine.key());
  if (counterpart == nullptr || !(counterpart->calls > 0 && routine.calls > 0) ||
      routine.kind == Kind::exchange)
    return std::nullopt;
  return std::clamp(static_cast<double>(*counterpart->calls) / static_cast<double>(*routine.calls),
                    std::min(factor, 1.0), std::max(factor, 1.0));
}

/// For a total that holds work done only once. It grows as its `spans` do: disjoint routines that
/// hold all the rest. Each routine follows its calls, or else the total.
void scale_by_calls(Run& run, const Run& other, double factor, const Names& spans) {
  const auto is_span = [&](const Routine& routine) {
    return std::ranges::count(spans, routine.key()) > 0;
  };
  double wall_s = *run.wall_s;
  for (const Routine& routine : run.routines) {
    if (is_span(routine))
      wall_s +=
          routine.seconds().value_or(0) * (growth(routine, other, factor).value_or(factor) - 1);
  }
  const double overall =
      std::clamp(wall_s / *run.wall_s, std::min(factor, 1.0), std::max(factor, 1.0));
  for (Routine& routine : run.routines)
    scale(routine, growth(routine, other, factor).value_or(is_span(routine) ? factor : overall));
  *run.wall_s *= overall;
}

}  // namespace

std::optional<PerStep> lengths_if_different(const Run& baseline, const Run& candidate) {
  const Count first = steps_of(baseline);
  const Count second = steps_of(candidate);
  if (!first || !second || first == second || baseline.program != candidate.program)
    return std::nullopt;
  return PerStep{candidate.details.get(facts::step_name).value_or("step"), *first, *second};
}

RunView at_length_of(const Run& run, const Run& other) {
  const auto lengths = lengths_if_different(run, other);
  if (!lengths) return itself(run);
  const double factor =
      static_cast<double>(lengths->candidate_steps) / static_cast<double>(lengths->baseline_steps);
  Run scaled = run;
  if (const auto spans = run.details.get(facts::step_spans)) {
    scale_by_calls(scaled, other, factor, *spans);
  } else {
    for (Routine& routine : scaled.routines) scale(routine, factor);
    *scaled.wall_s *= factor;
  }
  if (scaled.resolution_s) *scaled.resolution_s *= factor;
  scaled.parameters[keys::steps.name] = lengths->candidate_steps;
  scaled.details.erase(facts::iterations);
  return std::make_shared<const Run>(std::move(scaled));
}

RunView own_times(const Run& run) {
  if (!run.details.holds(facts::has_self_times)) return itself(run);
  Run own = run;
  own.details.erase(facts::has_self_times);
  for (Routine& routine : own.routines) {
    routine.wall_s = routine.details.get(facts::routine::self_s);
    routine.role = Role::step;
  }
  return std::make_shared<const Run>(std::move(own));
}

}  // namespace gpugap
