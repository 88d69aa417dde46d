#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare/basis.hpp"
#include "report/cells.hpp"
#include "report/html/figures.hpp"
#include "report/html/svg.hpp"
#include "report/verdict_sections.hpp"
#include "support/text.hpp"

namespace gpugap::html {
namespace {

constexpr std::size_t most_steps = 8;

struct Bar {
  std::string label;
  std::string style;
  double from, to;
  std::string value, aside;
};

struct BarChart {
  std::string kind, title, caption;
  std::vector<Bar> bars;
  bool chained = false;  ///< Each bar goes on from the end of the one before.
};

Html draw(const BarChart& chart) {
  constexpr double row = 27;
  constexpr double thickness = 17;
  Axis axis{0, 0, 0, plot_width - 200};
  for (const Bar& bar : chart.bars) {
    axis.start = std::max(axis.start, room_for(bar.label));
    axis.low = std::min({axis.low, bar.from, bar.to});
    axis.high = std::max({axis.high, bar.from, bar.to});
  }
  const double bottom = row * static_cast<double>(chart.bars.size()) + 4;
  Html shapes;
  for (const double tick : axis.ticks()) {
    shapes += line(tick == 0 ? "axis" : "grid", axis.at(tick), 0, axis.at(tick), bottom) +
              text("tick.middle", axis.at(tick), bottom + 11, round_seconds(tick));
  }
  double y = row / 2 + 2;
  for (const Bar& bar : chart.bars) {
    const double left = axis.at(std::min(bar.from, bar.to));
    const double right = axis.at(std::max(bar.from, bar.to));
    if (chart.chained && &bar != &chart.bars.back())
      shapes += line("link", axis.at(bar.to), y + thickness / 2, axis.at(bar.to),
                     y + row - thickness / 2);
    shapes += tag("g", row_label(bar.label, axis.start, y) +
                           box("bar." + bar.style, left, y - thickness / 2,
                               std::max(right - left, 1.0), thickness) +
                           text("value", right + 8, y,
                                Html(bar.value) + tag("tspan.aside", bar.aside, {{"dx", 8}})));
    y += row;
  }
  return figure(chart.kind, chart.title, bottom + 24, shapes, chart.caption);
}

Bar whole(const std::string& label, const char* style, double seconds, std::string aside) {
  return {label, style, 0, seconds, format_seconds(seconds), std::move(aside)};
}

/// Keeps the rows that can be seen, in their order, and sums up the rest in a last one.
std::vector<Loss> largest(const std::vector<Loss>& rows) {
  const auto size = [](const Loss& row) { return std::abs(row.lost_s.value_or(0)); };
  if (rows.size() <= most_steps) return rows;
  std::vector<double> sizes(rows.size());
  std::ranges::transform(rows, sizes.begin(), size);
  std::ranges::sort(sizes, std::greater());
  std::vector<Loss> kept;
  double rest = 0;
  for (const Loss& row : rows) {
    if (size(row) >= sizes[most_steps - 2] && kept.size() < most_steps - 1 && size(row) > 0) {
      kept.push_back(row);
    } else {
      rest += row.lost_s.value_or(0);
    }
  }
  kept.push_back({.name = fmt::format("{} more rows", rows.size() - kept.size()), .lost_s = rest});
  return kept;
}

std::string percent_of(double part, double all, const char* what) {
  return part / all >= 0.005 ? fmt::format("{:.0f}% of the {}", 100 * part / all, what) : "";
}

}  // namespace

Html waterfall(const Verdict& verdict) {
  if (!verdict.gap_s) return {};
  const double end = *verdict.candidate->wall_s;
  double level = end - *verdict.gap_s;
  const bool decided = verdict.outcome != Outcome::tie;
  BarChart chart{.kind = "waterfall",
                 .title = "From the baseline's time to the candidate's",
                 .bars = {whole(verdict.baseline->id, "baseline", level,
                                verdict.per_step ? "baseline, scaled" : "baseline")},
                 .chained = true};
  if (verdict.attribution.size() > 1) {
    chart.caption = "Filled bars lose time and hollow ones gain it. They are disjoint, and add up.";
    for (const Loss& row : largest(verdict.attribution)) {
      const double lost = row.lost_s.value_or(0);
      chart.bars.push_back({label_of(verdict, row), lost > 0 ? "loss" : "gain", level, level + lost,
                            signed_seconds(lost),
                            decided ? percent_of(lost, *verdict.gap_s, "gap") : ""});
      level += lost;
    }
  }
  chart.bars.push_back(whole(verdict.candidate->id, "candidate", end, "candidate"));
  return draw(chart);
}

Html breakdown(const Run& run) {
  const RunView own = own_times(run);
  std::vector<Loss> rows;
  for (const Routine* step : steps_in(*own, nullptr)) {
    if (step->seconds() > 0.0) rows.push_back({.name = step->name, .lost_s = step->seconds()});
  }
  if (rows.empty()) return {};
  const Seconds total = run.breakdown_s ? run.breakdown_s : run.wall_s;
  if (const double rest_s = total.value_or(0) - total_seconds(steps_in(*own, nullptr));
      rest_s > 0.005 * total.value_or(0))
    rows.push_back({.name = "other", .lost_s = rest_s});
  std::ranges::stable_sort(rows, std::greater(), &Loss::lost_s);
  BarChart chart{.kind = "breakdown", .title = "The time of each routine"};
  for (const Loss& row : largest(rows)) {
    chart.bars.push_back(whole(row.name, "candidate", *row.lost_s,
                               total > 0.0 ? percent_of(*row.lost_s, *total, "run") : ""));
  }
  return draw(chart);
}

Html totals(const RunList& runs) {
  BarChart chart{.kind = "totals", .title = "The time of each run"};
  for (const Run* run : runs) {
    const bool gpu = run->device == Device::gpu;
    if (run->is_timed()) {
      chart.bars.push_back(
          whole(run->id, gpu ? "candidate" : "baseline", *run->wall_s, gpu ? "GPU" : "CPU"));
    }
  }
  return chart.bars.size() < 2 ? Html() : draw(chart);
}

Html kept_remedies(const Run& run, const Analysis& analysis, const Run* baseline) {
  if (!run.is_timed()) return {};
  BarChart chart{.kind = "ladder",
                 .title = "The time after each remedy that was kept",
                 .bars = {whole(run.id, "candidate", *run.wall_s, "as written")}};
  for (const Run* tried : analysis.of(run).remedies) {
    if (!tried->remedy.kept || !tried->is_timed()) continue;
    chart.bars.push_back(whole("+ " + tried->remedy.changes.label(), "remedy", *tried->wall_s,
                               fmt::format("{:.2f}x as fast", *run.wall_s / *tried->wall_s)));
  }
  if (chart.bars.size() < 2) return {};
  // A far slower baseline would squeeze the steps out of sight.
  if (baseline != nullptr && *baseline->wall_s < 2 * *run.wall_s)
    chart.bars.push_back(whole(baseline->id, "baseline", *baseline->wall_s, "baseline"));
  return draw(chart);
}

}  // namespace gpugap::html
