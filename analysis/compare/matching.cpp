#include "compare/matching.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace gpugap {
namespace {

/// Fewer agreeing facts than this, as in a table without its header, do not identify a system.
constexpr std::size_t facts_that_identify = 5;

bool same_value(const Value& a, const Value& b) {
  const auto* x = std::get_if<double>(&a);
  const auto* y = std::get_if<double>(&b);
  // Logs print four decimals or fewer.
  if (x != nullptr && y != nullptr) return std::abs(*x - *y) <= 1e-4 + 1e-5 * std::abs(*x);
  return a == b;
}

/// Empty if the key is equal, or is not on both sides. "KEY_id" is shown as its readable twin, KEY.
std::string difference_in(const std::string& key, const Run& baseline, const Run& candidate) {
  const Parameters& base = baseline.parameters;
  const Parameters& other = candidate.parameters;
  if (!base.contains(key) || !other.contains(key) || same_value(base.at(key), other.at(key)))
    return "";
  std::string shown = key.ends_with("_id") ? key.substr(0, key.size() - 3) : key;
  if (!base.contains(shown) || !other.contains(shown) || base.at(shown) == other.at(shown))
    shown = key;
  return fmt::format("{} {} against {}", shown, to_label(other.at(shown)),
                     to_label(base.at(shown)));
}

void match_work(const Run& baseline, const Run& candidate, Match& result) {
  Names differences;
  std::size_t shared = 0;
  if (baseline.program != candidate.program) {
    differences.push_back(
        fmt::format("program {} against {}", candidate.program, baseline.program));
  }
  for (const std::string& key : baseline.work_keys) {
    if (candidate.parameters.contains(key)) ++shared;
    if (auto text = difference_in(key, baseline, candidate); !text.empty())
      differences.push_back(std::move(text));
  }
  if (baseline.answer && candidate.answer && !answers_agree(*baseline.answer, *candidate.answer)) {
    differences.push_back(
        fmt::format("answer {:.13g} against {:.13g}", *candidate.answer, *baseline.answer));
  }
  if (!differences.empty()) {
    result.matched = false;
    result.warnings.push_back(
        "The two did different work, so the ratio is no verdict on the hardware: " +
        join(differences, "; ") + ".");
  } else if (baseline.source == Source::driver || shared >= facts_that_identify) {
    result.matched = true;
  } else {
    result.warnings.emplace_back(
        "Without both headers, it cannot be checked that the two did the same work.");
  }
}

}  // namespace

Match match(const Run& baseline, const Run& candidate) {
  Match result;
  match_work(baseline, candidate, result);
  if (result.matched == false) return result;
  // These are no other work, but they do change the time.
  for (const char* key : {"precision", "grid", "smooth_grid", "projectors"}) {
    if (const auto text = difference_in(key, baseline, candidate); !text.empty()) {
      result.warnings.push_back("The two differ in " + text + ".");
    }
  }
  const bool by_name_only = !baseline.parameters.contains("functional_id") ||
                            !candidate.parameters.contains("functional_id");
  if (const auto text = difference_in("functional", baseline, candidate);
      by_name_only && !text.empty()) {
    result.matched.reset();
    result.warnings.push_back("The two name their " + text + ", which may or may not be the same.");
  }
  if (!baseline.version.empty() && !candidate.version.empty() &&
      baseline.version != candidate.version) {
    result.warnings.push_back(
        fmt::format("The versions differ: {} against {}.", candidate.version, baseline.version));
  }
  return result;
}

}  // namespace gpugap
