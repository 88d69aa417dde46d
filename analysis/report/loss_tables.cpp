#include "report/loss_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/sections.hpp"
#include "report/verdict_sections.hpp"
#include "results/facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

class LossTable {
 public:
  explicit LossTable(const Verdict& verdict)
      : gap_(verdict.gap_s.value_or(0)),
        longest_(std::max(verdict.scaled_baseline().wall_s.value_or(0),
                          verdict.candidate->wall_s.value_or(0))),
        shares_(verdict.outcome == Outcome::slower) {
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
    Names cells{std::string(2 * depth, ' ') + row.name, cell(row.baseline_s), cell(row.candidate_s),
                signed_seconds(row.lost_s), calls};
    if (shares_)
      cells.insert(cells.end() - 1,
                   row.lost_s ? fmt::format("{:.1f}%", 100 * *row.lost_s / gap_) : "-");
    table.rows.push_back(std::move(cells));

    const auto tells = [&](const Loss& child) { return !child.is_remainder && is_large(child); };
    if (std::ranges::none_of(row.children, tells)) return;
    for (const Loss& child : row.children) {
      if (is_large(child)) add(child, depth + 1);
    }
  }

  Document::Table table;

 private:
  double gap_, longest_;
  bool shares_;
};

/// A long attribution's small rows become one, so that the table still adds up.
Document::Table attribution_table(const Verdict& verdict) {
  constexpr std::size_t most_in_full = 14;
  LossTable rows(verdict);
  Loss small{.baseline_s = 0.0, .candidate_s = 0.0, .lost_s = 0.0};
  std::int64_t folded = 0;
  for (const Loss& row : verdict.attribution) {
    if (verdict.attribution.size() <= most_in_full || rows.is_large(row) || row.is_remainder) {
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
  return std::move(rows.table);
}

}  // namespace

void add_losses(Document& out, const Verdict& verdict) {
  constexpr std::size_t most_overlapping = 5;
  if (verdict.attribution.size() > 1) {
    out.heading(attribution_title(verdict));
    out.blocks.emplace_back(attribution_table(verdict));
  }
  LossTable rest(verdict);
  std::vector<Loss> overlapping = verdict.routines;
  // Where every routine's time includes its callees', the log's reader names those that matter.
  const auto phases = verdict.candidate->details.get(facts::phases);
  std::erase_if(overlapping, [&](const Loss& row) {
    if (phases && std::ranges::count(*phases, row.key) == 0) return true;
    const Routine* routine = verdict.candidate->routine(row.key);
    const bool attributed = verdict.gap_s && (routine == nullptr || routine->role != Role::total);
    const Routine* either = routine != nullptr ? routine : verdict.baseline->routine(row.key);
    const bool repeats = either->details.holds(facts::routine::repeats_a_timer);
    return attributed || !row.lost_s || !rest.is_large(row) || repeats;
  });
  std::ranges::stable_sort(overlapping, std::greater(),
                           [](const Loss& row) { return std::abs(*row.lost_s); });
  overlapping.resize(
      std::min(overlapping.size(), verdict.gap_s ? most_overlapping : 4 * most_overlapping));
  std::ranges::stable_sort(overlapping, std::greater(), &Loss::lost_s);
  for (const Loss& row : overlapping) rest.add(row, 0);
  if (overlapping.empty()) return;
  out.heading(verdict.gap_s ? "Clocks that cut across these" : "Routines, which may overlap");
  out.blocks.emplace_back(std::move(rest.table));
}

}  // namespace gpugap
