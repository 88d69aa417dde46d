#include "report/analysis.hpp"

#include <fmt/format.h>

namespace gpugap {

std::vector<const Run*> remedies_of(const Run& run, const Runs& all) {
  std::vector<const Run*> remedies;
  for (const Run& other : all) {
    if (other.remedy.of == run.id) remedies.push_back(&other);
  }
  return remedies;
}

std::optional<double> node_hours(const Run& run) {
  if (run.source == Source::driver || !run.nodes || !run.is_timed()) return std::nullopt;
  return static_cast<double>(*run.nodes) * *run.wall_s / 3600;
}

Analysis analyse(const Runs& runs, const std::string& baseline) {
  const std::vector<Comparison> comparisons = compare_all(runs, baseline);
  Analysis analysis{.runs = runs, .crossovers = find_crossovers(comparisons)};
  for (const Comparison& comparison : comparisons) {
    const Run& base = *comparison.baseline;
    const Run& candidate = *comparison.candidate;
    Verdict verdict{comparison, diagnose(candidate, &base, runs), remedies_of(candidate, runs)};
    for (const Finding& finding : diagnose(base, nullptr, runs)) {
      verdict.warnings.push_back(
          fmt::format("The baseline is not at its best ({}). {}", finding.id, finding.evidence));
    }
    for (const std::string& remark : remarks_on(base))
      verdict.warnings.push_back("The baseline " + remark + ".");
    for (const std::string& remark : remarks_on(candidate))
      verdict.warnings.push_back("The candidate " + remark + ".");
    analysis.verdicts.push_back(std::move(verdict));
  }
  return analysis;
}

}  // namespace gpugap
