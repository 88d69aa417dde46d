#include "verdict/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "advice/advisors.hpp"
#include "compare/reference.hpp"
#include "findings/diagnose.hpp"
#include "findings/evidence/ranks.hpp"
#include "findings/remarks.hpp"
#include "results/tuning_facts.hpp"
#include "verdict/tuned.hpp"

namespace gpugap {
namespace {

Verdict diagnosed(const Comparison& comparison, const Runs& runs, const RelatedLogs& logs) {
  const Run& candidate = *comparison.candidate;
  Verdict verdict{comparison,
                  diagnose(candidate, comparison.baseline, runs, advisor_for(candidate), logs)};
  verdict.answer = answer_on(comparison, verdict.findings);
  return verdict;
}

Verdict verdict_on(const Comparison& comparison, const Analysis& analysis, const LogIndex& logs) {
  const Run& base = *comparison.baseline;
  const Run& candidate = *comparison.candidate;
  Verdict verdict = diagnosed(comparison, analysis.runs, logs.near(candidate));
  for (const Finding& finding : analysis.of(base).findings) {
    if (!finding.explained_by.empty()) continue;
    verdict.warnings.push_back(
        fmt::format("The baseline is not at its best ({}). {}", finding.id, finding.evidence));
  }
  for (const std::string& remark : analysis.of(base).remarks)
    verdict.warnings.push_back("The baseline " + remark + ".");
  for (const std::string& remark : analysis.of(candidate).remarks)
    verdict.warnings.push_back("The candidate " + remark + ".");
  return verdict;
}

Analysis analyse_each(const Runs& runs, const LogIndex& logs) {
  std::map<std::string, std::vector<const Run*>> remedies;
  for (const Run& run : runs) {
    if (run.is_remedy()) remedies[run.remedy.of].push_back(&run);
  }
  Analysis analysis{runs};
  for (const Run& run : runs) {
    const Advisor& advisor = advisor_for(run);
    std::vector<Finding> findings = diagnose(run, nullptr, runs, advisor, logs.near(run));
    if (is_tuned_job(run)) lead_with_measured(findings);
    Names remarks = weighed_hints(run, logs.near(run), advisor);
    const bool has_hints = !remarks.empty();
    std::ranges::move(remarks_on(run, advisor), std::back_inserter(remarks));
    analysis.diagnoses.push_back({.findings = findings,
                                  .answer = answer_on(run, findings, has_hints),
                                  .remarks = remarks,
                                  .unchecked = unchecked_in(run),
                                  .remedies = remedies[run.id],
                                  .busy_s = busy_seconds(run),
                                  .lost_cpu_time = lost_cpu_time(run)});
    if (Diagnosis& added = analysis.diagnoses.back(); is_tuned_job(run))
      added.answer = answer_on_tuned(run, added);
  }
  return analysis;
}

}  // namespace

Analysis analyse_each(const Runs& runs) { return analyse_each(runs, {runs, advisor_for}); }

Analysis analyse(const Runs& runs, const std::string& baseline) {
  const std::vector<const Run*> reference = reference_runs(runs, baseline);
  const std::vector<Comparison> comparisons =
      reference.empty() ? compare_all(runs, baseline) : compare_with(reference, runs);
  const LogIndex logs(runs, advisor_for);
  Analysis analysis = analyse_each(runs, logs);
  analysis.crossovers = find_crossovers(comparisons);
  analysis.scaling = find_scaling(runs);
  for (const Comparison& comparison : comparisons)
    analysis.verdicts.push_back(verdict_on(comparison, analysis, logs));
  return analysis;
}

Verdict verdict_against(const Run& baseline, const Runs& runs) {
  return diagnosed(compare(baseline, runs[0]), runs, {});
}

std::int64_t LaunchAnalysis::problems() const {
  return std::ranges::count(findings, true, &LaunchFinding::is_problem);
}

LaunchAnalysis analyse(const LaunchSurvey& survey) {
  return {survey, diagnose(survey), unchecked_in(survey)};
}

}  // namespace gpugap
