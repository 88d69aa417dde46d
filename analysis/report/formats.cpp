#include "report/formats.hpp"

#include "report/sections.hpp"

namespace gpugap {

std::string format_runs(const Runs& runs, const std::string& format) {
  if (format == "json") return runs_to_json(runs);
  if (format == "csv") return runs_to_csv(runs);
  return (format == "markdown" ? to_markdown : to_text)(describe_runs(runs));
}

std::string format_analysis(const Analysis& analysis, const std::string& format) {
  if (format == "json") return analysis_to_json(analysis);
  if (format == "csv") return analysis_to_csv(analysis);
  return (format == "markdown" ? to_markdown : to_text)(describe_analysis(analysis));
}

}  // namespace gpugap
