#include "report/collective_sections.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "report/bandwidth_sections.hpp"
#include "report/cells.hpp"
#include "results/facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

std::string title_of(const Run& run) {
  const auto dimensions = run.parameters.find_as<std::int64_t>("dimensions");
  return fmt::format("{}{} among {} on {}", key_of(run, "operation"),
                     key_of(run, "operation") == "halo" && dimensions > 1
                         ? fmt::format(" in {} dimensions", *dimensions)
                         : "",
                     counted(run.ranks.value_or(1), "rank"),
                     counted(run.nodes.value_or(1), "node"));
}

Names row_of(const Run& run, const std::map<const Run*, const Verdict*>& verdicts) {
  const auto verdict = verdicts.find(&run);
  return {run.is_remedy() ? "  remedy" : run.name,
          size_in_calls(run),
          key_of(run, "transport") + (run.parameters.is("merge", true) ? ", merged" : ""),
          cell(run.details.get(facts::call_latency_s)),
          rate_cell(run.details.get(facts::algorithm_gb_per_s)),
          rate_cell(run.details.get(facts::bus_gb_per_s)),
          rate_cell(run.details.get(facts::limit_gb_per_s)),
          verdict == verdicts.end()
              ? ""
              : outcome_cell(verdict->second->outcome, verdict->second->ratio)};
}

}  // namespace

void add_collectives(Document& out, const Analysis& analysis) {
  std::map<const Run*, const Verdict*> verdicts;
  for (const Verdict& verdict : analysis.verdicts) verdicts[verdict.candidate] = &verdict;
  std::map<std::string, Document::Table> tables;
  std::set<std::string> limits;
  for (const Run& run : analysis.runs) {
    if (!run.is_timed() || !run.details.has(facts::call_latency_s)) continue;
    if (run.is_remedy() && !run.remedy.kept) continue;
    tables[title_of(run)].rows.push_back(row_of(run, verdicts));
    if (const auto limit = run.details.get(facts::limit))
      limits.insert(fmt::format("For {}: {}.", key_of(run, "transport"), *limit));
  }
  if (tables.empty()) return;
  out.heading("Collectives", true);
  out.say(
      "The time of one call, and each rank's algorithm and bus bandwidth in GB/s, with the "
      "latter's limit.",
      1);
  if (!limits.empty()) out.note("limits", join({limits.begin(), limits.end()}, " "));
  for (auto& [title, table] : tables) {
    table.header = {"variant", "size",  "transport", "latency",
                    "algbw",   "busbw", "limit",     verdicts.empty() ? "" : "verdict"};
    table.alignment = "lrlrrrrl";
    out.heading(title);
    out.blocks.emplace_back(std::move(table));
  }
}

}  // namespace gpugap
