#include "compare/crossover.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace gpugap {
namespace {

struct Point {
  double size;
  Value value;
  bool won;
};

struct Series {
  Crossover line;
  std::vector<Point> points;
};

Crossover summarise(Series series) {
  auto& points = series.points;
  std::ranges::stable_sort(points, {}, &Point::size);
  Crossover& line = series.line;
  line.smallest = points.front().value;
  line.largest = points.back().value;
  for (; !points.empty() && points.back().won; points.pop_back())
    line.wins_from = points.back().value;
  if (!points.empty()) line.last_not_won = points.back().value;
  for (const Point& point : points) {
    if (point.won) line.earlier_wins.push_back(point.value);
  }
  return line;
}

/// The run's work without `key`, and without the keys that merely follow it.
Parameters work_beside(const Run& run, const std::string& key) {
  Parameters rest = run.work();
  std::erase_if(rest, [&](const auto& other) {
    const auto leader = run.terms.follows.find(other.first);
    return other.first == key || (leader != run.terms.follows.end() && leader->second == key &&
                                  run.parameters.is(key, other.second));
  });
  return rest;
}

}  // namespace

std::optional<double> size_of(const Value& value) {
  if (const auto* count = std::get_if<std::int64_t>(&value)) return static_cast<double>(*count);
  const auto* lengths = std::get_if<Integers>(&value);
  if (lengths == nullptr) return std::nullopt;
  return std::accumulate(lengths->begin(), lengths->end(), 1.0, [](double product, std::int64_t n) {
    return product * static_cast<double>(n);
  });
}

std::vector<SweptSize> swept_sizes(const Run& run) {
  std::vector<SweptSize> sizes;
  const Parameters swept = run.parameters.only(run.swept_keys);
  for (const auto& [key, value] : swept.only(run.work_keys)) {
    const auto size = size_of(value);
    if (!size || std::ranges::count(run.terms.not_sizes, key) > 0) continue;
    Parameters fixed = swept;
    fixed.erase(key);
    sizes.push_back({key,
                     value,
                     *size,
                     fixed,
                     {key, run.program, fixed.label(), work_beside(run, key).label()}});
  }
  return sizes;
}

std::vector<Crossover> find_crossovers(const std::vector<Comparison>& comparisons) {
  std::map<std::pair<std::string, Names>, Series> all;
  for (const Comparison& comparison : comparisons) {
    const Run& run = *comparison.candidate;
    if (run.device != Device::gpu || comparison.baseline->device != Device::cpu) continue;
    for (const auto& [key, value, size, fixed, line] : swept_sizes(run)) {
      Series& series = all[{run.name, line}];
      series.line = {.candidate = run.name, .key = key, .fixed = fixed};
      series.points.push_back({size, value, comparison.outcome == Outcome::faster});
    }
  }
  std::vector<Crossover> crossovers;
  for (auto& [name, series] : all) {
    if (series.points.size() > 1) crossovers.push_back(summarise(std::move(series)));
  }
  return crossovers;
}

}  // namespace gpugap
