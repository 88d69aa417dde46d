#include "findings/diagnose.hpp"

#include <algorithm>
#include <utility>

#include "compare/attribution.hpp"
#include "compare/basis.hpp"
#include "compare/matching.hpp"
#include "findings/catalogue.hpp"
#include "findings/preloaded.hpp"
#include "findings/ranking.hpp"
#include "results/statistics.hpp"
#include "results/tuning_facts.hpp"

namespace gpugap {
namespace {

// A best case is never reached, so one within this factor of the CPU run promises no win.
constexpr double margin = 1.1;

Finding::Fix estimated_fix(const Subject& subject, const Symptom& symptom, Advice advice) {
  Finding::Fix fix{.advice = std::move(advice), .alters_answer = symptom.alters_answer};
  if (!symptom.time_s || symptom.assumption.empty()) return fix;
  const double best = std::max(symptom.best_case_s.value_or(subject.wall() - *symptom.time_s), 0.0);
  fix.best_case = fmt::format("Best case, if {}: {}", symptom.assumption, format_seconds(best));
  if (subject.against_cpu()) {
    const double cpu = *subject.baseline->wall_s;
    const bool tie = best * margin >= cpu && best <= cpu * margin;
    fix.best_case += fmt::format(", {} the CPU run's {}", tie ? "about a tie with" : "against",
                                 format_seconds(cpu));
  }
  fix.best_case += ".";
  fix.basis = Basis::estimated;
  fix.saves_s = best < subject.wall() ? subject.wall() - best : symptom.time_s;
  return fix;
}

/// For a job that loses to the CPU, and that all its remedies together would not make win. A change
/// to a traced program's source has no such bound.
void advise_cpu_nodes(const Subject& subject, std::vector<Finding>& findings) {
  if (!subject.against_cpu() || subject.run.is_loop() || subject.has_calls() ||
      !subject.is_behind() || findings.empty())
    return;
  double saved_s = 0;
  double most_s = 0;  // Of the findings that share one time.
  for (const Finding& finding : findings) {
    if (finding.explained_by.empty()) saved_s += std::exchange(most_s, 0);
    most_s = std::max(most_s, finding.remedy.saves_s.value_or(0));
  }
  Finding::Fix& first = findings[0].remedy;
  if (first.basis != Basis::estimated ||
      (subject.wall() - saved_s - most_s) * margin < *subject.baseline->wall_s)
    return;
  first.advice = Advice(
                     "Use CPU nodes for this job if you can: no remedy here would make the GPU run "
                     "win. If it must stay on GPUs, the following reduces the loss.")
                     .append(first.advice);
}

/// A loss can exceed the gap only by what other rows gain.
void name_gains(const Subject& subject, const Run& run, const Run& baseline,
                std::vector<Candidate>& candidates) {
  constexpr std::size_t most_named = 3;
  constexpr double clearly = 1 + 1e-12;  // Beyond rounding.
  const double gap_s = subject.wall() - *baseline.wall_s;
  std::vector<Loss> gains = attribute(baseline, run);
  std::erase_if(gains, [](const Loss& row) { return !(row.lost_s < 0.0); });
  std::ranges::reverse(gains);
  double most_s = gap_s;
  Names names;
  for (const Loss& row : gains) {
    most_s -= *row.lost_s;
    if (names.size() < most_named && *row.lost_s < *gains[0].lost_s / 10)
      names.push_back(fmt::format("{} ({})", row.name, format_seconds(-*row.lost_s)));
  }
  for (Candidate& each : candidates) {
    Finding& finding = each.finding;
    // What a trial saved need not be a loss against the baseline.
    if (!finding.lost_s || each.was_tried) continue;
    finding.lost_s = std::clamp(most_s, 0.0, *finding.lost_s);
    if (finding.lost_s > clearly * std::max(gap_s, 0.0) && !names.empty()) {
      finding.evidence += fmt::format(
          " {} gains in {}.",
          gap_s > 0 ? "That loss exceeds the gap, since the run" : "The run makes up for it by its",
          join(names, ", "));
    }
  }
}

CodeAdvice advice_on(const Advisor& advisor, const Rule& rule, const Symptom& symptom,
                     const Run& run) {
  auto found = advisor.on.find(rule.id + (" " + symptom.variant));
  if (found == advisor.on.end()) found = advisor.on.find(rule.id);
  return found == advisor.on.end() ? CodeAdvice() : found->second(run);
}

std::vector<Advice> remedies_for(const Rule& rule, const Symptom& symptom, const CodeAdvice& code) {
  std::vector<Advice> remedies{code.advice};
  if (code.advice.empty()) {
    remedies[0] = Advice(symptom.advice.empty() ? rule.remedy : "")
                      .append(symptom.advice)
                      .append(code.further);
  }
  remedies.insert(remedies.end(), code.otherwise.begin(), code.otherwise.end());
  return remedies;
}

Finding::Fix fix_by(const Subject& subject, const Symptom& symptom, const Weighed& weighed) {
  if (weighed.faster != nullptr) {
    return {.advice = weighed.advice,
            .basis = Basis::measured,
            .saves_s = weighed.saves_s,
            .run = weighed.faster->id,
            .alters_answer = symptom.alters_answer};
  }
  if (weighed.no_faster == nullptr) return estimated_fix(subject, symptom, weighed.advice);
  // The best case counted on a remedy that did not help.
  return {.advice = Advice(weighed.advice)
                        .add(fmt::format(
                            "{} tries {}, and is no faster.", weighed.no_faster->id,
                            weighed.advice.empty() ? "the known remedy" : "another remedy"))};
}

Finding from_symptom(const Rule& rule, const Subject& subject, const Symptom& symptom,
                     const CodeAdvice& code, const Weighed& weighed, const Measured* measured) {
  Finding finding{
      .id = rule.id,
      .routine = symptom.routine == nullptr ? "" : symptom.routine->name,
      .time_s = symptom.time_s,
      .lost_s = subject.baseline != nullptr && symptom.lost_s ? symptom.lost_s : symptom.time_s,
      .evidence = symptom.evidence + (code.cause.empty() ? "" : " " + code.cause),
      .adds_evidence = symptom.adds_evidence,
      .needs_counters = symptom.needs_counters};
  const Advice offer = offer_of_a_fix(rule, subject, symptom);
  if (measured == nullptr) {
    finding.remedy = fix_by(subject, symptom, weighed);
    finding.remedy.advice.append(offer);
    finding.remedy.otherwise = weighed.otherwise;
    if (!finding.time_s && weighed.faster != nullptr)
      finding.time_s = finding.lost_s = weighed.saves_s;
  } else if (!offer.empty()) {
    finding.remedy = tried_fix(offer, symptom, *measured, fix_by(subject, symptom, weighed));
  } else if (measured->after != nullptr) {
    finding.remedy = measured_fix(*measured, subject.run);
  } else {
    finding.remedy.advice = "None of the remedies that were tried helped beyond the noise.";
  }
  return finding;
}

}  // namespace

std::vector<Finding> diagnose(const Run& run, const Run* baseline, const Runs& all,
                              const Advisor& advisor, const RelatedLogs& logs) {
  if (!run.is_timed()) return {};
  // A baseline that did other work says nothing about this run's routines.
  const bool usable = baseline != nullptr && have_like_totals(*baseline, run) &&
                      match(*baseline, run).matched != false;
  const RunView scaled = usable ? at_length_of(*baseline, run) : nullptr;
  const RunView own_baseline = usable ? own_times(*scaled) : nullptr;
  const RunView own = own_times(run);
  const Subject subject{*own, own_baseline.get(), &all};
  std::map<std::string, Measured> measured = measured_remedies(run, all);

  std::vector<Candidate> candidates;
  for (const Rule& rule : catalogue()) {
    auto symptom = rule.look == nullptr ? std::nullopt : rule.look(subject);
    if (!symptom || (symptom->is_paid_once && run.details.has(facts::cut_to))) continue;
    const CodeAdvice code = advice_on(advisor, rule, *symptom, *own);
    if (code.is_expected) continue;
    const Weighed weighed = weigh(remedies_for(rule, *symptom, code), run, logs, advisor);
    // With no remedy left, it is worth telling only as the cause of a loss.
    if (weighed.advice.empty() && !subject.is_behind()) continue;
    const auto tried = measured.extract(rule.id);
    Candidate& added = candidates.emplace_back(Candidate{
        from_symptom(rule, subject, *symptom, code, weighed, tried ? &tried.mapped() : nullptr)});
    // The savings of trials add up, so no other finding holds them.
    added.was_tried = tried && tried.mapped().after != nullptr;
    if (added.was_tried) continue;
    added.follows = code.follows;
    added.symptom_of = symptom->symptom_of;
    added.symptom_of.insert(added.symptom_of.end(), code.symptom_of.begin(), code.symptom_of.end());
    added.goes_with = symptom->goes_with;
    added.is_paid_once = symptom->is_paid_once;
  }
  for (const auto& [id, trials] : measured) {
    if (trials.after == nullptr) continue;
    const Rule* rule = find_rule(id);
    if (const Proof proof = rule == nullptr ? saves_a_real_share(trials) : rule->prove(trials);
        proof.holds)
      candidates.push_back(
          {.finding = from_measurement(id, subject, trials, proof), .was_tried = true});
  }
  if (usable && !candidates.empty()) name_gains(subject, run, *scaled, candidates);
  std::vector<Finding> findings = ranked(subject, std::move(candidates));
  advise_cpu_nodes(subject, findings);
  return findings;
}

std::vector<LaunchFinding> diagnose(const LaunchSurvey& survey) {
  std::vector<LaunchFinding> findings;
  const auto add = [&](const Rule& rule, std::vector<LaunchFinding> found,
                       const std::string& host) {
    for (LaunchFinding& finding : found) {
      finding.id = rule.id;
      finding.host = host;
      if (finding.advice.empty()) finding.advice = rule.remedy;
      findings.push_back(std::move(finding));
    }
  };
  for (const Node& node : nodes_of(survey)) {
    for (const Rule& rule : catalogue()) {
      if (rule.look_at_node != nullptr) add(rule, rule.look_at_node(node), node.first().host);
    }
  }
  for (const Rule& rule : catalogue()) {
    if (rule.look_at_launch != nullptr) add(rule, rule.look_at_launch(survey), "");
  }
  std::ranges::stable_sort(findings, std::greater(), &LaunchFinding::is_problem);
  return findings;
}

}  // namespace gpugap
