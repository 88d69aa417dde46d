#include "report/html/routine_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report/cells.hpp"
#include "report/html/routine_facts.hpp"
#include "report/verdict_sections.hpp"
#include "support/text.hpp"

namespace gpugap::html {
namespace {

constexpr std::size_t most_siblings = 300;

struct Cell {
  std::optional<double> value;  ///< What it is sorted by.
  Html content;
  const char* style = "td.number";
};

struct Row {
  std::string name;
  double weight = 0;  ///< Decides which rows stay where there are too many.
  std::vector<Cell> cells;
  Facts details;
  std::vector<Row> children;
};

Cell seconds_cell(const Seconds& seconds) { return {seconds, time_cell(seconds)}; }
Cell count_cell(const Count& count) { return {count, cell(count)}; }

Html meter(const char* side, const Seconds& seconds, double longest) {
  const double share = longest > 0 ? std::clamp(seconds.value_or(0) / longest, 0.0, 1.0) : 0;
  return tag(fmt::format("i.{}", side), {}, {{"style", fmt::format("width:{:.1f}%", 100 * share)}});
}

class Tree {
 public:
  /// Columns in which no row has a figure are left out.
  Tree(Names header, const std::vector<Row>& rows)
      : header_(std::move(header)), used_(header_.size()) {
    find_used(rows);
    add(rows, 0);
  }

  Html html() const {
    if (body_.empty()) return {};
    Html head = tag("th.words", "routine");
    for (std::size_t i = 0; i < header_.size(); ++i) {
      if (used_[i]) head += tag(i == 0 ? "th.words" : "th.number", header_[i]);
    }
    return tag("div.scroll.long",
               tag("table.tree", tag("thead", tag("tr", head)) + tag("tbody", body_)));
  }

 private:
  void find_used(const std::vector<Row>& rows) {
    for (const Row& row : rows) {
      for (std::size_t i = 0; i < used_.size(); ++i) used_[i] = used_[i] || row.cells[i].value;
      find_used(row.children);
    }
  }

  static Html row_at(int depth, const char* name, const Html& cells) {
    return tag(name, cells, {{"style", fmt::format("--depth:{}", depth)}});
  }

  void add_remark(int depth, const Html& content) {
    const auto columns = static_cast<double>(std::ranges::count(used_, true) + 1);
    body_ += row_at(depth, "tr.remark", tag("td", content, {{"colspan", columns}}));
  }

  void add(const std::vector<Row>& rows, int depth) {
    std::multiset<double> weights;
    for (const Row& row : rows) {
      weights.insert(row.weight);
      if (weights.size() > most_siblings) weights.erase(weights.begin());
    }
    for (const Row& row : rows) {
      const auto kept = weights.find(row.weight);
      if (kept == weights.end()) continue;
      weights.erase(kept);
      add(row, depth);
    }
    if (rows.size() > most_siblings) {
      add_remark(depth, counted(std::ssize(rows) - std::int64_t{most_siblings}, "shorter routine") +
                            " left out; gpugap show --full lists all.");
    }
  }

  void add(const Row& row, int depth) {
    const std::string shown = shortened(row.name, 90);
    Html cells = tag("td.name", shown, {{"title", shown == row.name ? "" : row.name}});
    for (std::size_t i = 0; i < used_.size(); ++i) {
      const Cell& each = row.cells[i];
      if (!used_[i]) continue;
      cells += tag(each.style, each.content,
                   {{"data-value", each.value ? fmt::format("{:.9g}", *each.value) : ""}});
    }
    body_ += row_at(depth, "tr", cells);
    if (!row.details.empty()) add_remark(depth + 1, fact_list(row.details));
    add(row.children, depth + 1);
  }

  Names header_;
  std::vector<bool> used_;
  Html body_;
};

class SideBySide {
 public:
  explicit SideBySide(const Verdict& verdict) : verdict_(verdict) {
    for (const auto* rows : {&verdict.attribution, &verdict.routines}) {
      for (const Loss& row : *rows) longest_ = std::max(longest_, longer_side(row));
    }
  }

  Html table(const std::vector<Loss>& losses) {
    return Tree({"time", "baseline", "candidate", "lost", "ratio", "baseline calls",
                 "candidate calls", "on the GPU"},
                rows_of(losses))
        .html();
  }

  /// A total's time is not that of the step of the same name, if there is one.
  bool has_shown(const Loss& row) const {
    const Routine* routine = verdict_.candidate->routine(row.key);
    return shown_.contains(row.key) && (routine == nullptr || routine->role != Role::total);
  }

 private:
  static double longer_side(const Loss& row) {
    return std::max(row.baseline_s.value_or(0), row.candidate_s.value_or(0));
  }

  std::vector<Row> rows_of(const std::vector<Loss>& losses) {
    std::vector<Row> rows;
    for (const Loss& loss : losses) {
      shown_.insert(loss.key);
      const Routine* own = verdict_.candidate->routine(loss.key);
      const Routine* either = own != nullptr ? own : verdict_.baseline->routine(loss.key);
      Cell ratio{.content = "-"};
      if (loss.baseline_s > 0.0 && loss.candidate_s > 0.0) {
        const double value = *loss.candidate_s / *loss.baseline_s;
        ratio = {value, ratio_cell(value)};
      }
      const bool large = std::abs(loss.lost_s.value_or(0)) >= 0.02 * longest_;
      const char* lost_style = loss.lost_s > 0.0 ? "td.number.loss" : "td.number.gain";
      rows.push_back({loss.name,
                      longer_side(loss),
                      {{longer_side(loss),
                        meter("baseline", loss.baseline_s, longest_) +
                            meter("candidate", loss.candidate_s, longest_),
                        "td.meters"},
                       seconds_cell(loss.baseline_s),
                       seconds_cell(loss.candidate_s),
                       {loss.lost_s, signed_seconds(loss.lost_s), large ? lost_style : "td.number"},
                       ratio,
                       count_cell(loss.baseline_calls),
                       count_cell(loss.candidate_calls),
                       seconds_cell(own != nullptr ? own->gpu_s : std::nullopt)},
                      either != nullptr ? facts_in_words(*either) : Facts(),
                      rows_of(loss.children)});
    }
    return rows;
  }

  const Verdict& verdict_;
  double longest_ = 0;
  std::set<std::string> shown_;
};

using Children = std::map<std::string, std::vector<const Routine*>>;

std::vector<Row> rows_of(const std::vector<const Routine*>& routines, const Children& children,
                         double whole) {
  std::vector<Row> rows;
  for (const Routine* routine : routines) {
    const Seconds seconds = routine->seconds();
    Seconds each;
    if (seconds && routine->calls > 0) each = *seconds / static_cast<double>(*routine->calls);
    const auto inside = children.find(routine->key());
    rows.push_back(
        {routine->name,
         seconds.value_or(0),
         {{seconds, meter("candidate", seconds, whole), "td.meters"},
          seconds_cell(seconds),
          count_cell(routine->calls),
          seconds_cell(each),
          count_cell(routine->gpu_calls),
          seconds_cell(routine->gpu_s)},
         facts_in_words(*routine),
         inside == children.end() ? std::vector<Row>() : rows_of(inside->second, children, whole)});
  }
  std::ranges::stable_sort(rows, std::greater(), &Row::weight);
  return rows;
}

}  // namespace

Html routine_tables(const Verdict& verdict) {
  SideBySide sides(verdict);
  const Html steps = verdict.attribution.size() > 1 ? sides.table(verdict.attribution) : Html();
  std::vector<Loss> rest = verdict.routines;
  std::erase_if(rest, [&](const Loss& row) { return sides.has_shown(row); });
  if (steps.empty()) return part("Routines side by side, which may overlap", sides.table(rest));
  return part("Routines side by side", steps) +
         folded(fmt::format("{}, which may overlap these", counted(std::ssize(rest), "more timer")),
                sides.table(rest));
}

Html routine_tables(const Run& run) {
  Children children;
  std::vector<const Routine*> steps;
  std::vector<const Routine*> totals;
  double whole = run.breakdown_s.value_or(run.wall_s.value_or(0));
  for (const Routine& routine : run.routines) {
    whole = std::max(whole, routine.seconds().value_or(0));
    auto& at_top = routine.role == Role::total ? totals : steps;
    (run.routine(routine.parent) == nullptr ? at_top : children[routine.parent])
        .push_back(&routine);
  }
  const auto table = [&](const std::vector<const Routine*>& routines) {
    return Tree({"share", "time", "calls", "a call", "GPU calls", "on the GPU"},
                rows_of(routines, children, whole))
        .html();
  };
  return part("Routines", table(steps)) + part("Overlapping timers", table(totals));
}

}  // namespace gpugap::html
