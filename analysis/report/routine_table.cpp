#include "report/routine_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/cells.hpp"
#include "report/row_budget.hpp"
#include "report/trace_sections.hpp"
#include "results/facts.hpp"

namespace gpugap {
namespace {

class RoutineTable : public WeightedTable {
 public:
  /// Of the overlapping timers if `totals`, and else of the routines.
  RoutineTable(const Run& run, bool totals, Detail detail)
      : run_(run),
        brief_(detail == Detail::brief),
        traced_(run.coverage.rows == Rows::calls),
        self_times_(run.details.holds(facts::has_self_times)),
        whole_s_(run.breakdown_s.value_or(run.wall_s.value_or(0))) {
    table.cuts_names = brief_;
    table.header = {"routine", "calls", "time", "share"};
    if (self_times_) table.header.emplace_back("self");
    if (run.device == Device::gpu) {
      table.header.insert(table.header.end(),
                          {traced_ ? "GPU time" : "GPU calls", traced_ ? "error" : "GPU time"});
    }
    table.alignment = "l" + std::string(table.header.size() - 1, 'r');
    if (traced_ && !totals) {
      table.header.emplace_back("");
      table.alignment += 'l';
    }
    for (const Routine& routine : run.routines) {
      if (!is_at_top(routine) || (routine.role == Role::total) != totals) continue;
      totals ? add_unless_negligible(routine, 0) : add(routine, 0);
    }
  }

  std::size_t negligible = 0;

 private:
  bool is_at_top(const Routine& routine) const {
    // A trace's ranges are filed under "other", but are no part of its time.
    return routine.parent.empty() || (traced_ && routine.role == Role::total) ||
           run_.routine(routine.parent) == nullptr;
  }

  /// A trace's smallest calls and shapes are noise.
  bool is_negligible(const Routine& routine) const {
    constexpr double least_share = 0.01;
    return traced_ && std::max(routine.wall_s, routine.gpu_s) < least_share * whole_s_;
  }

  void add_unless_negligible(const Routine& routine, std::size_t depth) {
    if (brief_ && is_negligible(routine)) {
      ++negligible;
    } else {
      add(routine, depth);
    }
  }

  void add(const Routine& routine, std::size_t depth) {
    const Seconds seconds = routine.seconds();
    const std::size_t room =
        (run_.device == Device::gpu ? 40 : 50) - 2 * std::min<std::size_t>(depth, 3);
    Names row{
        std::string(2 * depth, ' ') + (traced_ ? short_trace_label(routine, room) : routine.name),
        cell(routine.calls), cell(seconds),
        seconds && whole_s_ > 0 ? fmt::format("{:.1f}%", 100 * *seconds / whole_s_) : "-"};
    if (self_times_) row.push_back(cell(routine.details.get(facts::routine::self_s)));
    if (run_.device == Device::gpu) {
      row.push_back(traced_ ? cell(routine.gpu_s) : cell(routine.gpu_calls));
      row.push_back(traced_ ? gpu_error_cell(routine) : cell(routine.gpu_s));
    }
    if (row.size() < table.header.size()) row.push_back(trace_remark(routine));
    // A shape says less than the call that it belongs to.
    WeightedTable::add(std::move(row), std::max(seconds, routine.gpu_s).value_or(0) *
                                           (routine.details.has(facts::routine::shape) ? 0.5 : 1));
    for (const Routine& child : run_.routines) {
      if (child.parent != routine.key() || is_at_top(child)) continue;
      add_unless_negligible(child, depth + 1);
    }
  }

  const Run& run_;
  bool brief_, traced_, self_times_;
  double whole_s_;
};

}  // namespace

void add_routines(Document& out, const Run& run, Detail detail) {
  std::size_t left_out = 0;
  for (const bool totals : {false, true}) {
    RoutineTable rows(run, totals, detail);
    if (detail == Detail::brief)
      left_out += rows.negligible + rows.keep(totals ? brief_overlapping_rows : brief_rows);
    if (rows.table.rows.empty()) continue;
    const bool traced = run.coverage.rows == Rows::calls;
    out.heading(!totals ? "Routines"
                        : (traced ? "Ranges and library kernels, which overlap the routines above"
                                  : "Overlapping timers"));
    out.blocks.emplace_back(std::move(rows.table));
  }
  add_left_out(out, left_out);
}

}  // namespace gpugap
