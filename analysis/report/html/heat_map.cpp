#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/html/figures.hpp"
#include "report/html/svg.hpp"
#include "support/display.hpp"
#include "support/partition.hpp"
#include "support/text.hpp"

namespace gpugap::html {
namespace {

constexpr Index most_columns = 64;
constexpr std::size_t most_rows = 12;
constexpr int shades = 6;
constexpr double cell_height = 20, map_top = 42, map_right = plot_width - 170;

struct MapRow {
  std::string name;
  std::vector<double> seconds;  ///< By rank.
  double least = HUGE_VAL, most = 0;
};

MapRow row_of(std::string name, std::vector<double> by_rank) {
  MapRow row{std::move(name), std::move(by_rank)};
  for (const double seconds : row.seconds) {
    if (!std::isfinite(seconds)) continue;
    row.least = std::min(row.least, seconds);
    row.most = std::max(row.most, seconds);
  }
  return row;
}

/// The routines in which ranks differ most, and then the longest, under each rank's own work.
std::vector<MapRow> rows_of(const Run& run, const std::vector<double>& busy_s) {
  std::vector<MapRow> rows;
  for (std::size_t i = 0; i < run.routines.size(); ++i) {
    std::vector<double> seconds;
    for (std::size_t at = i; at < run.by_rank.wall_s.size(); at += run.routines.size())
      seconds.push_back(run.by_rank.wall_s[at]);
    MapRow row = row_of(run.routines[i].name, std::move(seconds));
    if (row.most > 0 && run.routines[i].role != Role::frame) rows.push_back(std::move(row));
  }
  std::ranges::stable_sort(rows, std::greater(), [](const MapRow& row) {
    return std::pair(row.most - row.least, row.most);
  });
  rows.resize(std::min(rows.size(), most_rows));
  if (MapRow busy = row_of("busy time", busy_s); busy.most > 0)
    rows.insert(rows.begin(), std::move(busy));
  return rows;
}

class HeatMap {
 public:
  HeatMap(const Run& run, const std::vector<MapRow>& rows)
      : run_(run),
        ranks_(std::ssize(run.bindings)),
        columns_(std::min(ranks_, most_columns)),
        // On a scale of its own, mere noise would look like an imbalance.
        darkest_(0.1 * (run.is_timed() ? *run.wall_s : rows[0].most)) {
    for (const MapRow& row : rows) {
      left_ = std::max(left_, room_for(row.name));
      darkest_ = std::max(darkest_, row.most - row.least);
    }
    width_ = (map_right - left_) / static_cast<double>(columns_);
  }

  Html header() const {
    Html shapes = text("tick.end", left_ - 10, map_top - 10, "rank") +
                  text("tick.end", left_ - 10, 10, "host") +
                  text("tick.end", map_right + 80, map_top - 10, "least") +
                  text("tick.end", plot_width - 4, map_top - 10, "most");
    const Index stride = divide_up(columns_, 16);
    double free_from = 0;
    for (Index column = 0; column < columns_; ++column) {
      const Index rank = ranks_in(column).first;
      const double x = left_of(column);
      if (column % stride == 0)
        shapes += text("tick.middle", x + width_ / 2, map_top - 10, std::to_string(rank));
      const std::string& host = run_.bindings[rank].host;
      if (x < free_from || (column > 0 && host == run_.bindings[ranks_in(column - 1).first].host))
        continue;
      const std::string shown = shortened(host, 16);
      shapes += line("axis", x, 2, x, 20) + text("tick", x + 5, 10, shown);
      free_from = x + 7.2 * static_cast<double>(display_width(shown)) + 12;
    }
    return shapes;
  }

  Html cells(const MapRow& row, double y) const {
    const double middle = y + cell_height / 2;
    Html shapes = row_label(row.name, left_, middle) +
                  text("tick.end", map_right + 80, middle, format_seconds(row.least)) +
                  text("tick.end", plot_width - 4, middle, format_seconds(row.most));
    for (Index column = 0; column < columns_; ++column) {
      const Range ranks = ranks_in(column);
      Index slowest = ranks.first;
      for (Index rank = ranks.first; rank < ranks.end(); ++rank) {
        if (row.seconds[rank] > row.seconds[slowest] || std::isnan(row.seconds[slowest]))
          slowest = rank;
      }
      const double seconds = row.seconds[slowest];
      if (!std::isfinite(seconds)) continue;
      const int shade =
          std::min(static_cast<int>(shades * (seconds - row.least) / darkest_), shades - 1);
      shapes += box(fmt::format("heat{}", shade), left_of(column), y, width_ - 1, cell_height - 1,
                    fmt::format("rank {} on {}: {}", slowest, run_.bindings[slowest].host,
                                format_seconds(seconds)));
      if (width_ > 64) {
        shapes += text(shade >= shades - 2 ? "cell.light" : "cell", left_of(column) + width_ / 2,
                       middle - 1, format_seconds(seconds));
      }
    }
    return tag("g", shapes);
  }

  Html legend(double y) const {
    constexpr double swatch = 32;
    Html shapes = text("tick.end", left_ - 10, y + 6, "the fastest rank");
    for (int shade = 0; shade < shades; ++shade)
      shapes += box(fmt::format("heat{}", shade), left_ + swatch * shade, y, swatch - 1, 12);
    return shapes + text("tick", left_ + swatch * shades + 8, y + 6,
                         format_seconds(darkest_) + " longer" +
                             (ranks_ > columns_ ? "; a cell shows the slowest of its ranks" : ""));
  }

 private:
  Range ranks_in(Index column) const { return share_of(ranks_, columns_, column); }
  double left_of(Index column) const { return left_ + width_ * static_cast<double>(column); }

  const Run& run_;
  Index ranks_, columns_;
  double darkest_, left_ = 150, width_ = 0;
};

}  // namespace

Html heat_map(const Run& run, const Diagnosis& diagnosis) {
  if (run.bindings.size() < 2) return {};
  const std::vector<MapRow> rows = rows_of(run, diagnosis.busy_s);
  if (rows.empty()) return {};
  const HeatMap map(run, rows);
  Html shapes = map.header();
  double y = map_top;
  for (const MapRow& row : rows) {
    shapes += map.cells(row, y);
    y += cell_height;
  }
  return figure("heat-map", "Each rank's time in each routine", y + 28,
                shapes + map.legend(y + 10));
}

}  // namespace gpugap::html
