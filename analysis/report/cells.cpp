#include "report/cells.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace gpugap {

std::string cell(const Seconds& seconds) { return seconds ? format_seconds(*seconds) : "-"; }

std::string cell(const Count& count) { return count ? std::to_string(*count) : "-"; }

std::string time_cell(const Seconds& seconds) { return seconds < 0.0 ? "-" : cell(seconds); }

std::string signed_seconds(const Seconds& seconds) {
  return (seconds > 0.0 ? "+" : "") + cell(seconds);
}

std::string rate_cell(std::optional<double> rate) {
  if (!rate) return "-";
  if (*rate < 0.001) return "<0.001";
  return *rate < 1000 ? fmt::format("{:.3g}", *rate) : fmt::format("{:.0f}", *rate);
}

std::string ratio_cell(double ratio) {
  constexpr double smallest = 0.001;
  if (ratio < smallest) return fmt::format("1/{:.0f}", 1 / ratio);
  return ratio < 100 ? fmt::format("{:.3g}x", ratio) : fmt::format("{:.0f}x", ratio);
}

std::string ratio_in_words(double ratio) {
  return fmt::format("{:.2f}x {}", std::max(ratio, 1 / ratio), ratio >= 1 ? "slower" : "faster");
}

std::string outcome_cell(Outcome outcome, std::optional<double> ratio) {
  if (!ratio || (outcome != Outcome::slower && outcome != Outcome::faster)) return name_of(outcome);
  return ratio_in_words(*ratio);
}

}  // namespace gpugap
