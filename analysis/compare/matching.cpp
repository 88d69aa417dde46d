#include "compare/matching.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

/// Fewer agreeing facts than this, as in a table without its header, do not identify a system.
constexpr std::ptrdiff_t facts_that_identify = 5;

bool same_value(const Value& a, const Value& b) {
  const auto* x = std::get_if<double>(&a);
  const auto* y = std::get_if<double>(&b);
  // Logs print four decimals or fewer.
  if (x != nullptr && y != nullptr) return std::abs(*x - *y) <= 1e-4 + 1e-5 * std::abs(*x);
  return a == b;
}

/// Empty if the key is equal, or is not on both sides.
std::string difference_in(const std::string& key, const Run& baseline, const Run& candidate) {
  const Parameters& base = baseline.parameters;
  const Parameters& other = candidate.parameters;
  if (!base.contains(key) || !other.contains(key) || same_value(base.at(key), other.at(key)))
    return "";
  std::string shown = baseline.terms.shown_as.contains(key) ? baseline.terms.shown_as.at(key) : key;
  if (!base.contains(shown) || !other.contains(shown) || base.at(shown) == other.at(shown))
    shown = key;
  const auto label = [&](const Parameters& side) {
    const std::string text = to_label(side.at(shown));
    return text.empty() ? "(none)" : text;
  };
  return fmt::format("{} {} against {}", shown, label(other), label(base));
}

/// A program may round a count up, to a multiple of some of its ranks.
bool differs_by_rounding(const std::string& key, const Run& baseline, const Run& candidate) {
  const Parameter<std::int64_t> rounded{baseline.terms.rounded.c_str()};
  const Count first = baseline.parameters.get(rounded);
  const Count second = candidate.parameters.get(rounded);
  return key == rounded.name && first > 0 && second > 0 &&
         std::abs(*first - *second) < std::max(baseline.ranks, candidate.ranks);
}

bool work_is_identified(const Run& baseline, const Run& candidate) {
  const auto on_both_sides = [&](const std::string& key) {
    return baseline.parameters.contains(key) && candidate.parameters.contains(key);
  };
  if (const auto& keys = baseline.terms.identifying)
    return std::ranges::all_of(*keys, on_both_sides);
  return baseline.is_specified() ||
         std::ranges::count_if(baseline.work_keys, on_both_sides) >= facts_that_identify;
}

void match_work(const Run& baseline, const Run& candidate, Match& result) {
  Names differences;

  if (baseline.program != candidate.program) {
    differences.push_back(
        fmt::format("program {} against {}", candidate.program, baseline.program));
  }
  for (const std::string& key : baseline.work_keys) {
    std::string text = difference_in(key, baseline, candidate);
    if (text.empty()) continue;
    if (differs_by_rounding(key, baseline, candidate)) {
      result.warnings.push_back(
          fmt::format("The two differ in {}: {} rounds that count up to suit its ranks.", text,
                      baseline.program));
    } else {
      differences.push_back(std::move(text));
    }
  }
  if (baseline.answer && candidate.answer && !answers_agree(*baseline.answer, *candidate.answer)) {
    differences.push_back(
        fmt::format("result {:.13g} against {:.13g}", *candidate.answer, *baseline.answer));
  }
  if (!differences.empty()) {
    result.matched = false;
    result.warnings.push_back(
        "The two did different work, so the ratio says nothing about the hardware: " +
        join(differences, "; ") + ".");
  } else if (work_is_identified(baseline, candidate)) {
    result.matched = true;
  } else {
    result.warnings.emplace_back(
        "Without both logs' headers, it cannot be checked that the two did the same work.");
  }
}

/// One job may have a program for each device, and its input is not recorded.
Match match_unknown_work(const Run& baseline, const Run& candidate) {
  Names differences;
  if (baseline.program != candidate.program)
    differences.push_back(
        fmt::format("program {} against {}", candidate.program, baseline.program));
  for (const std::string& key : baseline.terms.noted) {
    if (auto text = difference_in(key, baseline, candidate); !text.empty())
      differences.push_back(std::move(text));
  }
  return {.warnings = {
              "A trace does not show whether the two did the same work." +
              (differences.empty() ? "" : " They differ in " + join(differences, "; ") + ".")}};
}

Names setup_parts(const Run& run) {
  const RunDetails& details = run.details;
  return {run.version, details.get(facts::cpu_model).value_or(""),
          details.get(facts::gpu_model).value_or(""), details.get(facts::gpu_vendor).value_or("")};
}

}  // namespace

bool differ_in_work(const Run& a, const Run& b) {
  return std::ranges::any_of(a.work_keys, [&](const std::string& key) {
    return a.parameters.contains(key) && b.parameters.contains(key) &&
           !same_value(a.parameters.at(key), b.parameters.at(key)) &&
           !differs_by_rounding(key, a, b);
  });
}

bool have_like_totals(const Run& a, const Run& b) {
  return a.is_timed() && b.is_timed() &&
         a.details.holds(facts::time_is_partial) == b.details.holds(facts::time_is_partial);
}

std::string setup_of(const Run& run) { return join(setup_parts(run), "; "); }

bool is_same_setup(const Run& a, const Run& b) {
  return std::ranges::equal(setup_parts(a), setup_parts(b), [](const auto& own, const auto& other) {
    return own.empty() || other.empty() || own == other;
  });
}

Match match(const Run& baseline, const Run& candidate) {
  if (baseline.terms.known == WorkKnown::not_at_all &&
      candidate.terms.known == WorkKnown::not_at_all)
    return match_unknown_work(baseline, candidate);
  Match result;
  match_work(baseline, candidate, result);
  if (result.matched == false) return result;

  for (const std::string& key : baseline.terms.noted) {
    if (const auto text = difference_in(key, baseline, candidate); !text.empty()) {
      result.warnings.push_back("The two differ in " + text + ".");
    }
  }
  for (const auto& [exact, readable] : baseline.terms.shown_as) {
    if (baseline.parameters.contains(exact) && candidate.parameters.contains(exact)) continue;
    const std::string text = difference_in(readable, baseline, candidate);
    if (text.empty()) continue;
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
