#include "report/loss_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/cells.hpp"
#include "report/row_budget.hpp"
#include "report/trace_sections.hpp"
#include "report/verdict_sections.hpp"
#include "results/facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

class LossTable : public WeightedTable {
 public:
  LossTable(const Verdict& verdict, Detail detail)
      : verdict_(verdict),
        brief_(detail == Detail::brief),
        gap_(verdict.gap_s.value_or(0)),
        longest_(std::max(verdict.scaled_baseline().wall_s.value_or(0),
                          verdict.candidate->wall_s.value_or(0))),
        shares_(verdict.outcome == Outcome::slower) {
    table.cuts_names = brief_;
    table.header = {"routine", "baseline", "candidate", "lost", "calls"};
    table.alignment = "lrrrr";
    if (shares_) {
      table.header.insert(table.header.end() - 1, "of the gap");
      table.alignment += 'r';
    }
  }

  bool is_large(const Loss& row) const {
    // Large gains and losses inside a row may cancel.
    return std::abs(row.lost_s.value_or(0)) >= 0.01 * longest_ ||
           std::ranges::any_of(row.children, [&](const Loss& child) { return is_large(child); });
  }

  void add(const Loss& row, std::size_t depth) {
    std::string calls;
    if (row.baseline_calls || row.candidate_calls) {
      calls = cell(row.baseline_calls) +
              (row.baseline_calls == row.candidate_calls ? "" : " / " + cell(row.candidate_calls));
    }
    Names cells{std::string(2 * depth, ' ') + label_of(verdict_, row), time_cell(row.baseline_s),
                time_cell(row.candidate_s), signed_seconds(row.lost_s), calls};
    if (shares_)
      cells.insert(cells.end() - 1,
                   row.lost_s ? fmt::format("{:.1f}%", 100 * *row.lost_s / gap_) : "-");
    WeightedTable::add(std::move(cells),
                       depth == 0 && row.key.empty() ? HUGE_VAL : std::abs(row.lost_s.value_or(0)));

    const auto tells = [&](const Loss& child) { return !child.is_remainder && is_large(child); };
    if (brief_ && std::ranges::none_of(row.children, tells)) return;
    for (const Loss& child : row.children) {
      if (!brief_ || is_large(child)) add(child, depth + 1);
    }
  }

 private:
  const Verdict& verdict_;
  bool brief_;
  double gap_, longest_;
  bool shares_;
};

/// A long attribution's small rows become one, so that the table still adds up.
WeightedTable attribution_table(const Verdict& verdict, Detail detail) {
  constexpr std::size_t most_in_full = 14;
  LossTable rows(verdict, detail);
  std::vector<double> sizes;
  for (const Loss& row : verdict.attribution) sizes.push_back(std::abs(row.lost_s.value_or(0)));
  std::ranges::sort(sizes, std::greater());
  Loss small{.baseline_s = 0.0, .candidate_s = 0.0, .lost_s = 0.0};
  std::int64_t folded = 0;
  for (const Loss& row : verdict.attribution) {
    if (detail == Detail::full || sizes.size() <= most_in_full || row.is_remainder ||
        (rows.is_large(row) && std::abs(row.lost_s.value_or(0)) >= sizes[most_in_full - 1])) {
      rows.add(row, 0);
      continue;
    }
    ++folded;
    *small.baseline_s += row.baseline_s.value_or(0);
    *small.candidate_s += row.candidate_s.value_or(0);
    *small.lost_s += row.lost_s.value_or(0);
  }
  small.name = "(" + counted(folded, "smaller row") + ")";
  if (folded > 0) rows.add(small, 0);
  return {std::move(rows.table), std::move(rows.weights)};
}

}  // namespace

void add_losses(Document& out, const Verdict& verdict, Detail detail) {
  const bool brief = detail == Detail::brief;
  std::size_t left_out = 0;
  if (verdict.attribution.size() > 1) {
    out.heading(attribution_title(verdict));
    WeightedTable rows = attribution_table(verdict, detail);
    if (brief) left_out = rows.keep(brief_rows);
    out.blocks.emplace_back(std::move(rows.table));
  }
  LossTable rest(verdict, detail);
  std::vector<Loss> overlapping = verdict.routines;
  // Where every routine's time includes its callees', the log's reader names those that matter.
  const auto phases = verdict.candidate->details.get(facts::phases);
  std::erase_if(overlapping, [&](const Loss& row) {
    if (brief && phases && std::ranges::count(*phases, row.key) == 0) return true;
    const Routine* routine = verdict.candidate->routine(row.key);
    const bool attributed = verdict.gap_s && (routine == nullptr || routine->role != Role::total);
    const Routine* either = routine != nullptr ? routine : verdict.baseline->routine(row.key);
    const bool repeats = either->details.holds(facts::routine::repeats_a_timer);
    return attributed || !row.lost_s || (brief && (!rest.is_large(row) || repeats));
  });
  std::ranges::stable_sort(overlapping, std::greater(), &Loss::lost_s);
  for (const Loss& row : overlapping) rest.add(row, 0);
  if (brief) left_out += rest.keep(verdict.gap_s ? brief_overlapping_rows : brief_rows);
  if (!overlapping.empty()) {
    out.heading(verdict.gap_s ? "Overlapping timers" : "Routines, which may overlap");
    out.blocks.emplace_back(std::move(rest.table));
  }
  add_left_out(out, left_out);
}

}  // namespace gpugap
