#include "verdict/tuned.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "findings/explanation.hpp"
#include "findings/preloaded.hpp"
#include "results/facts.hpp"
#include "results/statistics.hpp"
#include "results/tuning_facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

Answer answer_on_altered(const Run& run, const Run& altered, const Diagnosis& diagnosis) {
  Answer answer = diagnosis.answer;
  answer.saving = fmt::format("Measured: {:.2f}x as fast, {} against {}. It may alter the result.",
                              *run.wall_s / *altered.wall_s, tuned_time(altered), tuned_time(run));
  answer.command.clear();
  return answer;
}

}  // namespace

const Run* best_trial(const Diagnosis& tuned) {
  const auto best =
      std::find_if(tuned.remedies.rbegin(), tuned.remedies.rend(),
                   [](const Run* run) { return run->remedy.kept && run->is_timed(); });
  return best == tuned.remedies.rend() ? nullptr : *best;
}

const Run* altering_trial(const Run& run, const Diagnosis& tuned) {
  const Run* fastest = best_trial(tuned) == nullptr ? &run : best_trial(tuned);
  for (const Run* tried : tuned.remedies) {
    if (tried->remedy.alters_answer && beats(*tried, *fastest)) fastest = tried;
  }
  return fastest->remedy.alters_answer ? fastest : nullptr;
}

std::string change_in_words(const Run& altered, const Run& original) {
  const Names names = original.details.get(facts::answer_names).value_or(Names());
  const auto change = altered.details.get(facts::answer_change);
  const std::string ask = " --check REGEX would give the size of the change.";
  if (names.empty()) return "The result is unchecked." + ask;
  if (change > 0.0) {
    return fmt::format("The result changes by a relative {:.2g}, in {}.", *change,
                       altered.details.has(facts::printed_numbers)
                           ? "the worst of the last numbers printed"
                           : names[0]);
  }
  return altered.verified == true ? "The result is the same here, to the digits printed."
                                  : "Its output differs." + ask;
}

std::string tuned_time(const Run& run) {
  const Count steps = run.parameters.get(keys::steps);
  if (!(steps > 0)) return format_seconds(*run.wall_s);
  return format_seconds(*run.wall_s / static_cast<double>(*steps)) + " per " +
         run.details.get(facts::step_name).value_or("step");
}

void lead_with_measured(std::vector<Finding>& findings) {
  for (const bool alters_answer : {false, true}) {
    for (const Explanation& each : explanations_of(findings)) {
      const Finding::Fix& fix = each.chief().remedy;
      if (fix.basis != Basis::measured || fix.alters_answer != alters_answer) continue;
      const auto first = findings.begin() + (each.findings.data() - findings.data());
      std::rotate(findings.begin(), first, first + std::ssize(each.findings));
      return;
    }
  }
}

Answer answer_on_tuned(const Run& run, const Diagnosis& diagnosis) {
  const Run* best = best_trial(diagnosis);
  const Count turns = run.details.get(facts::turns);
  Answer answer = diagnosis.answer;
  if (best == nullptr) {
    if (diagnosis.remedies.empty()) return answer;
    if (const Run* altered = altering_trial(run, diagnosis))
      return answer_on_altered(run, *altered, diagnosis);
    const std::string outcome =
        turns ? "Keep the launch as written: in alternating reruns, the best trial ties with it."
              : "Keep the launch as written: no trial was faster beyond the noise.";
    answer.action = diagnosis.findings.empty() ? outcome : outcome + " " + answer.action;
    answer.command.clear();
    return answer;
  }
  if (diagnosis.findings.empty()) answer.cause = "No single change gains much.";
  Parameters changes;
  for (const Run* tried : diagnosis.remedies) {
    if (tried->remedy.kept) changes = changes.with(tried->remedy.changes);
  }
  std::erase_if(changes, [&](auto& each) { return run.parameters.is(each.first, each.second); });
  answer.action = "Use " + setting::in_words(changes) + ".";
  for (const Finding& each : diagnosis.findings) {
    const Finding::Fix& fix = each.remedy;
    if (fix.basis == Basis::measured && !fix.alters_answer && has_a_fix(fix.advice.settings()))
      answer.action += " " + fix.advice.text();
  }
  answer.saving = fmt::format(
      "Measured: {:.2f}x as fast, {} against {}. {}", *run.wall_s / *best->wall_s,
      tuned_time(*best), tuned_time(run),
      turns ? fmt::format("Those are the medians of {} more runs of each, alternating.", *turns)
            : "The two have not been rerun alternately, so a small gain may be noise.");
  answer.command = join(best->details.get(facts::launch_lines).value_or(Names()), "\n");
  return answer;
}

}  // namespace gpugap
