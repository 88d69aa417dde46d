#include "report/formats.hpp"

#include "report/bandwidth_sections.hpp"
#include "report/collective_sections.hpp"
#include "report/sections.hpp"

namespace gpugap {
namespace {

/// First, since they change what all the rest is worth.
Document opening_with(const Names& gaps) {
  Document out;
  if (!gaps.empty()) out.heading("These results are incomplete.", true);
  for (const std::string& gap : gaps) out.note("warning", gap);
  return out;
}

}  // namespace

std::string format_runs(const Analysis& analysis, const std::string& format, Detail detail) {
  if (format == "json") return runs_to_json(analysis);
  if (format == "csv") return runs_to_csv(analysis);
  Document out = opening_with(analysis.gaps);
  out.append(describe_runs(analysis, format == "markdown" ? Detail::full : detail));
  add_bandwidths(out, analysis.runs);
  add_collectives(out, analysis);
  return (format == "markdown" ? to_markdown : to_text)(out);
}

std::string format_analysis(const Analysis& analysis, const std::string& format, Detail detail) {
  if (format == "json") return analysis_to_json(analysis);
  if (format == "csv") return analysis_to_csv(analysis);
  Document out = opening_with(analysis.gaps);
  add_bandwidths(out, analysis.runs);
  add_collectives(out, analysis);
  // A lone verdict is the answer, and comes first. Of many, the scaling is the summary.
  const bool scaling_leads = analysis.verdicts.size() != 1;
  if (scaling_leads) add_scaling(out, analysis);
  out.append(describe_analysis(analysis, format == "markdown" ? Detail::full : detail));
  if (!scaling_leads) add_scaling(out, analysis);
  add_costs(out, analysis);
  return (format == "markdown" ? to_markdown : to_text)(out);
}

}  // namespace gpugap
