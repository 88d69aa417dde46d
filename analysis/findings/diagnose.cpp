#include "findings/diagnose.hpp"

#include <algorithm>

#include "compare/basis.hpp"
#include "compare/matching.hpp"
#include "findings/catalogue.hpp"
#include "results/statistics.hpp"

namespace gpugap {
namespace {

// A best case is never reached, so one within this factor of the CPU run promises no win.
constexpr double margin = 1.1;

Finding::Fix estimated_fix(const Subject& subject, const Symptom& symptom, Advice advice) {
  if (!symptom.lost_s || symptom.assumption.empty()) return {.advice = advice};
  const double best = std::max(symptom.best_case_s.value_or(subject.wall() - *symptom.lost_s), 0.0);
  std::string text = fmt::format("Best case, if {}: {}", symptom.assumption, format_seconds(best));
  if (subject.against_cpu()) {
    const double cpu = *subject.baseline->wall_s;
    const bool tie = best * margin >= cpu && best <= cpu * margin;
    text += fmt::format(", {} the CPU run's {}", tie ? "about a tie with" : "against",
                        format_seconds(cpu));
  }
  return {.advice = advice.add(text + "."),
          .basis = Basis::estimated,
          .saves_s = best < subject.wall() ? subject.wall() - best : symptom.lost_s};
}

/// For a job that loses to the CPU, and that no remedy would make win.
void advise_cpu_nodes(const Subject& subject, std::vector<Finding>& findings) {
  if (!subject.against_cpu() || subject.run.is_loop() || !beats(*subject.baseline, subject.run))
    return;
  const auto would_win = [&](const Finding& finding) {
    return (subject.wall() - finding.remedy.saves_s.value_or(0)) * margin <
           *subject.baseline->wall_s;
  };
  if (std::ranges::any_of(findings, would_win)) return;
  for (Finding& finding : findings) {
    if (finding.remedy.basis == Basis::estimated)
      finding.remedy.advice = Advice("Use CPU nodes for this job.").append(finding.remedy.advice);
  }
}

Advice best_advice(const Rule& rule, const Symptom& symptom, const CodeAdvice& code) {
  if (!code.advice.empty()) return code.advice;
  return Advice(symptom.advice.empty() ? rule.remedy : "")
      .append(symptom.advice)
      .append(code.further);
}

Finding from_symptom(const Rule& rule, const Subject& subject, const Symptom& symptom,
                     const CodeAdvice& code, const Measured* measured) {
  Finding finding{.id = rule.id,
                  .routine = symptom.routine == nullptr ? "" : symptom.routine->name,
                  .lost_s = symptom.lost_s,
                  .evidence = symptom.evidence + (code.cause.empty() ? "" : " " + code.cause)};
  if (measured == nullptr) {
    finding.remedy = estimated_fix(subject, symptom, best_advice(rule, symptom, code));
  } else if (measured->after != nullptr) {
    finding.remedy = measured_fix(*measured, subject.run);
  } else {
    finding.remedy.advice = "None of the remedies that were tried helped beyond the noise.";
  }
  return finding;
}

}  // namespace

std::vector<Finding> diagnose(const Run& run, const Run* baseline, const Runs& all,
                              const Advisor& advisor) {
  if (!run.is_timed()) return {};
  // A baseline that did other work says nothing about this run's routines.
  const bool usable =
      baseline != nullptr && baseline->is_timed() && match(*baseline, run).matched != false;
  const RunView scaled = usable ? at_length_of(*baseline, run) : nullptr;
  const RunView own_baseline = usable ? own_times(*scaled) : nullptr;
  const RunView own = own_times(run);
  const Subject subject{*own, own_baseline.get(), &all};
  std::map<std::string, Measured> measured = measured_remedies(run, all);

  std::vector<Finding> findings;
  for (const Rule& rule : catalogue()) {
    const auto symptom = rule.look == nullptr ? std::nullopt : rule.look(subject);
    if (!symptom) continue;
    const auto advise = advisor.on.find(rule.id);
    const CodeAdvice code = advise == advisor.on.end() ? CodeAdvice() : advise->second(*own);
    if (code.is_expected) continue;
    const auto tried = measured.extract(rule.id);
    findings.push_back(
        from_symptom(rule, subject, *symptom, code, tried ? &tried.mapped() : nullptr));
  }
  advise_cpu_nodes(subject, findings);
  for (const auto& [id, tries] : measured) {
    if (tries.after == nullptr) continue;
    const Rule* rule = find_rule(id);
    if (const Proof proof = rule == nullptr ? saves_a_real_share(tries) : rule->prove(tries);
        proof.holds)
      findings.push_back(from_measurement(id, subject, tries, proof));
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::lost_s);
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
