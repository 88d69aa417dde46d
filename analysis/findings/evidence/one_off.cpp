#include "findings/evidence/one_off.hpp"

#include <algorithm>

#include "findings/evidence/compiling.hpp"
#include "findings/evidence/overhead.hpp"

namespace gpugap {

namespace {

double first_plans_seconds(const Subject& subject, const Routine& call) {
  using namespace facts::routine;
  return call.details.holds(releases)
             ? 0
             : subject.seconds(call) - call.details.get(repeat_s).value_or(0);
}

}  // namespace

std::vector<OneOff> one_off_costs(const Subject& subject) {
  using namespace facts::routine;
  const bool compiles_once = !keeps_compiling(subject);
  const bool plans_once = sum_of(subject.parts_of(Kind::plan), repeat_calls) < several_calls;
  std::vector<OneOff> costs;
  for (const Routine& routine : subject.run.routines) {
    const RoutineDetails& details = routine.details;
    if (routine.role != Role::step || routine.parent.empty() || details.has(shape) ||
        details.holds(is_callee) || details.holds(is_tracing) || details.holds(is_profiling))
      continue;
    double seconds = std::max(details.get(startup_s), details.get(first_calls_s)).value_or(0);
    if (routine.kind == Kind::setup)
      seconds = compiles_once || !details.holds(compiles) ? subject.seconds(routine) : 0;
    if (routine.kind == Kind::plan)
      seconds = plans_once ? subject.seconds(routine) : first_plans_seconds(subject, routine);
    if (seconds > 0 && routine.kind != Kind::io)
      costs.push_back({&routine, std::min(seconds, subject.seconds(routine))});
  }
  std::ranges::stable_sort(costs, std::greater(), &OneOff::seconds);
  return costs;
}

double total_of(const std::vector<OneOff>& costs) {
  double seconds = 0;
  for (const OneOff& cost : costs) seconds += cost.seconds;
  return seconds;
}

double one_off_loss(const Subject& subject) {
  const std::vector<OneOff> costs = one_off_costs(subject);
  if (subject.baseline == nullptr) return total_of(costs);
  std::vector<OneOff> theirs = one_off_costs({*subject.baseline});
  if (keeps_compiling(subject))
    std::erase_if(theirs, [](const OneOff& cost) {
      return cost.routine->details.holds(facts::routine::compiles);
    });
  double lost_s = total_of(costs) - total_of(theirs);
  // A CPU run has no start-up, but may well have the functions that are one here.
  for (const OneOff& cost : costs) {
    const Routine* counterpart = subject.in_baseline(*cost.routine);
    if (counterpart != nullptr && std::ranges::count(theirs, counterpart, &OneOff::routine) == 0)
      lost_s -= std::min(*counterpart->seconds(), cost.seconds);
  }
  return std::max(lost_s, 0.0);
}

}  // namespace gpugap
