#include "sources/logs/amrex/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codes/amrex.hpp"
#include "sources/logs/reading.hpp"

namespace gpugap::amrex {

std::optional<TableRow> parse_row(std::string_view line) {
  constexpr std::size_t columns = 5;
  constexpr std::size_t longest_name = 200;
  if (!line.ends_with('%')) return std::nullopt;
  // Names may hold spaces and numbers, so the columns are counted from the right.
  const std::string text = collapse_spaces(line.substr(0, line.size() - 1));
  const auto words = split(text, ' ');
  if (words.size() <= columns) return std::nullopt;
  const auto figures = std::span(words).last(columns);
  std::array<double, columns> values{};
  for (std::size_t i = 0; i < columns; ++i) {
    Scanner figure(figures[i]);
    const auto value = figure.number();
    if (!value || !figure.at_end()) return std::nullopt;
    values.at(i) = *value;
  }
  const Count calls = parse_integer(figures[0]);
  if (!calls || values[1] > values[3] || values[2] > values[3]) return std::nullopt;
  const std::size_t name_size = figures[0].data() - text.data() - 1;
  return TableRow{.name = text.substr(0, std::min(name_size, longest_name)),
                  .calls = *calls,
                  .times = {values[1], values[2], values[3]},
                  .percent = values[4]};
}

void Table::add(const TableRow& row, Times times) {
  seen_.at(static_cast<std::size_t>(times)) = true;
  if (!largest_ || row.percent > largest_->percent) largest_ = row;
  // It sums other routines in each run, so it is left to the attribution's own remainder.
  if (row.name == "Other") {
    unlisted_s_ = std::max(unlisted_s_.value_or(0), row.times.mean_s);
    return;
  }
  auto timer = std::ranges::find(timers_, row.name, &Timer::name);
  if (timer == timers_.end()) {
    if (timers_.size() >= max_routines_per_run) {
      throw FormatError(
          fmt::format("more than the limit of {} timers in one run", max_routines_per_run));
    }
    timer = timers_.insert(timer, {.name = row.name, .calls = row.calls});
  }
  auto& spread = times == Times::exclusive ? timer->exclusive : timer->inclusive;
  if (!spread) spread = row.times;
}

bool Table::fits(const TableRow& row) const {
  if (!largest_ || row.percent <= 0 || largest_->percent <= 0) return true;
  return std::abs(row.total_s() - largest_->total_s()) <=
         2 * (row.total_error_s() + largest_->total_error_s());
}

void Table::fill(Run& run) const {
  if (!run.wall_s && largest_ && largest_->percent >= 1) {
    run.wall_s = largest_->total_s();
    run.resolution_s = 2 * largest_->total_error_s();
  }
  for (const Timer& timer : timers_) {
    const Spread& times = timer.exclusive ? *timer.exclusive : *timer.inclusive;
    Routine& routine =
        run.routines.emplace_back(Routine{.name = timer.name,
                                          .role = timer.exclusive ? Role::step : Role::total,
                                          .calls = timer.calls,
                                          .wall_s = times.mean_s,
                                          .details = {{min_s, times.min_s}, {max_s, times.max_s}}});
    if (!timer.inclusive || has(Times::unknown)) continue;
    routine.details.set(inclusive_s, timer.inclusive->mean_s);
    routine.details.set(inclusive_max_s, timer.inclusive->max_s);
  }
  // A truncated table has no "Other", and its last row is the limit.
  if (!run.routines.empty())
    run.details.set(
        facts::shortest_printed_s,
        unlisted_s_ ? unlisted_s_ : std::ranges::min(run.routines, {}, &Routine::wall_s).wall_s);
}

}  // namespace gpugap::amrex
