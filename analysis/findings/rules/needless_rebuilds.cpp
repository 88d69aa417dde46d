#include "findings/rule.hpp"

namespace gpugap::needless_rebuilds {
namespace {

constexpr Limit least_share{0.1, Unit::share, "minimum share of the run in unnecessary rebuilds"};

std::optional<Symptom> look(const Subject& subject) {
  using namespace facts::routine;
  if (subject.has_calls()) return std::nullopt;
  for (const Routine& routine : subject.run.routines) {
    const Seconds needless_s = routine.details.get(repeat_s);
    // Plans and allocations have findings of their own.
    if (routine.kind != Kind::other || !(needless_s > least_share * subject.wall())) continue;
    return Symptom{.routine = &routine,
                   .time_s = needless_s,
                   .evidence = fmt::format(
                       "{} takes {} of the run. It is inferred that about {} of its rebuilds are "
                       "needless.",
                       routine.name, subject.percent(subject.seconds(routine)),
                       routine.details.get(repeat_calls).value_or(0)),
                   .assumption = "those rebuilds were skipped"};
  }
  return std::nullopt;
}

}  // namespace

Rule rule() {
  return {
      .id = "needless_rebuilds",
      .title = "Neighbour lists are rebuilt too often",
      .meaning =
          "A neighbour list has a skin distance, so that it stays valid for many steps. This run "
          "rebuilds it at a short fixed interval, whether or not the atoms have moved that far.",
      .remedy = "Rebuild the list only when atoms have moved far enough to invalidate it.",
      .detection =
          "The log counts the rebuilds, and shows that they were made without checking the atoms' "
          "displacement.",
      .thresholds = {least_share},
      .look = look};
}

}  // namespace gpugap::needless_rebuilds
