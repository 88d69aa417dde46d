#include <fmt/format.h>

#include <algorithm>

#include "report/html/figures.hpp"
#include "report/html/svg.hpp"
#include "support/text.hpp"

namespace gpugap::html {

Html flame_graph(const Run& run) {
  constexpr double row_height = 18, letter_width = 6.7;
  double whole_s = 0;
  for (const TimeSlice& slice : run.overview.slices) whole_s += slice.length_s;
  if (!(whole_s > 0) || run.overview.paths.empty()) return {};

  Html shapes;
  std::vector<double> next_left{0};  // At each depth, down to the last box's callees.
  double height = 0;
  for (const CallPath& path : run.overview.paths) {
    if (!(path.depth >= 0 && path.depth < static_cast<double>(next_left.size()))) continue;
    const auto depth = static_cast<std::size_t>(path.depth);
    const double left = next_left[depth];
    const double width = plot_width * path.seconds / whole_s;
    const double top = row_height * static_cast<double>(depth);
    next_left.resize(depth + 1);
    next_left.back() += width;
    next_left.push_back(left);
    height = std::max(height, top + row_height);
    if (!(width > 1)) continue;
    shapes += box(depth % 2 == 0 ? "heat2" : "heat1", left, top, width - 1, row_height - 1,
                  fmt::format("{}: {}, {:.1f}%", path.name, format_seconds(path.seconds),
                              100 * path.seconds / whole_s));
    if (const double room = (width - 6) / letter_width; room >= 4) {
      shapes += text("flame-name", left + 3, top + row_height / 2 - 1,
                     shortened(path.name, static_cast<std::size_t>(std::min(room, plot_width))));
    }
  }
  return figure("flame-graph", "The host's time by call path", height, shapes,
                "Each function lies under its caller, as wide as its share of the samples.");
}

}  // namespace gpugap::html
