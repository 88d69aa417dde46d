#include "report/catalogue_page.hpp"

#include "findings/catalogue.hpp"
#include "support/error.hpp"

namespace gpugap {

Document list_findings() {
  Document::Table table{.header = {"finding", "cause", "found in"}, .alignment = "lll"};
  for (const Rule& rule : catalogue()) {
    const bool by_doctor = rule.look_at_node != nullptr || rule.look_at_launch != nullptr;
    const char* with_doctor = rule.look != nullptr ? "runs, doctor" : "doctor";
    table.rows.push_back({rule.id, rule.title, by_doctor ? with_doctor : "runs"});
  }
  return {{std::move(table)}};
}

Document explain_finding(const std::string& id) {
  const Rule* rule = find_rule(id);
  if (rule == nullptr) {
    Names ids;
    for (const Rule& each : catalogue()) ids.emplace_back(each.id);
    throw InputError(fmt::format("{}: no finding has that id; {}", id, suggest(id, ids)));
  }
  Document out;
  out.heading(fmt::format("{}: {}", rule->id, rule->title));
  out.note("meaning", rule->meaning);
  out.note("remedy", rule->remedy);
  out.note("detection", rule->detection);
  for (const ListedThreshold& threshold : rule->thresholds)
    out.note(threshold.value, threshold.meaning, 2);
  return out;
}

}  // namespace gpugap
