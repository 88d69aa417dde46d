#include "search/ladder.hpp"

#include <fmt/format.h>

#include <set>

namespace gpugap {
namespace {

/// The part of `changes` that `parameters` does not have already.
Parameters changes_from(Parameters changes, const Parameters& parameters) {
  std::erase_if(changes,
                [&](const auto& change) { return parameters.is(change.first, change.second); });
  return changes;
}

std::optional<Remedy> next_remedy(const Run& best, const Trials& trials,
                                  std::set<std::string>& offered) {
  for (Remedy remedy : trials.propose(best)) {
    // By its keys, so that a change such as "the other layout" is not at once tried in reverse.
    std::string identity = fmt::format("{} {}", remedy.finding, remedy.round);
    for (const auto& change : remedy.changes) identity += " " + change.first;
    remedy.changes = changes_from(remedy.changes, best.parameters);
    if (!remedy.changes.empty() && trials.can_run(best.parameters.with(remedy.changes)) &&
        offered.insert(identity).second)
      return remedy;
  }
  return std::nullopt;
}

double seconds_spent_on(const Run& run) {
  return run.setup_s.value_or(0) +
         run.wall_s.value_or(0) * static_cast<double>(run.samples_s.size() + 2);
}

}  // namespace

void climb_ladder(const Run& variant, const Parameters& asked, double budget_s,
                  const Trials& trials) {
  Run best = variant;
  Parameters kept;
  std::set<std::string> offered;
  std::set<std::string> measured{""};
  while (const auto remedy = next_remedy(best, trials, offered)) {
    const Parameters changes = changes_from(kept.with(remedy->changes), variant.parameters);
    if (!measured.insert(changes.label()).second) continue;
    const std::string suffix = "+" + changes.label();
    const bool builds_on = !remedy->alternative && !remedy->alters_answer;
    const Run run = trials.measure(
        {.id = variant.id + suffix,
         .name = variant.name + suffix,
         .remedy = {.of = variant.id,
                    .after = best.id,
                    .finding = remedy->finding,
                    .text = remedy->text,
                    .changes = remedy->changes,
                    .alters_answer = remedy->alters_answer},
         .parameters = asked.with(changes),
         .swept_keys = variant.swept_keys},
        builds_on ? &best : nullptr,
        budget_s > 0 ? ""
                     : "the time for remedies is spent; raise max_seconds, or scale the case down");
    if (!remedy->alternative) budget_s -= seconds_spent_on(run);
    if (run.remedy.kept) {
      best = run;
      kept = changes;
    }
  }
}

}  // namespace gpugap
