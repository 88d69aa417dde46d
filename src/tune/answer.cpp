#include "tune/answer.hpp"

#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <fstream>

#include "results/tuning_facts.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "tune/words.hpp"

namespace gpugap::tune {
namespace {

constexpr const char* output_name = "the standard output";

class Pattern {
 public:
  explicit Pattern(const std::string& text) {
    std::string posix = text;
    replace_all(posix, "\\d", "[0-9]");
    if (const int error = regcomp(&compiled_, posix.c_str(), REG_EXTENDED); error != 0) {
      std::array<char, 200> cause{};
      regerror(error, &compiled_, cause.data(), cause.size());
      throw InputError(cause.data());
    }
  }
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern() { regfree(&compiled_); }

  bool has_group() const { return compiled_.re_nsub > 0; }
  std::optional<std::string> group_in(const std::string& line) const {
    std::array<regmatch_t, 2> found{};
    if (regexec(&compiled_, line.c_str(), found.size(), found.data(), 0) != 0 || found[1].rm_so < 0)
      return std::nullopt;
    return std::string(trim(line.substr(found[1].rm_so, found[1].rm_eo - found[1].rm_so)));
  }

 private:
  regex_t compiled_{};
};

/// Fortran may write its exponent with a D.
std::optional<double> as_number(const std::string& value) {
  std::string text = lower_case(value);
  replace_all(text, "d", "e");
  const auto number = parse_number(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace

void check_pattern(const std::string& pattern) {
  if (!Pattern(pattern).has_group())
    throw InputError("needs a group around the result, as in 'energy = (\\S+)'");
}

Figures matched_answer(const std::string& pattern, double tolerance,
                       const std::vector<std::filesystem::path>& files) {
  const Pattern wanted(pattern);
  for (const auto& path : files) {
    std::optional<std::string> last;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      if (auto group = wanted.group_in(line)) last = std::move(group);
    }
    if (last)
      return {{"the match of --check", *last, tolerance * std::abs(as_number(*last).value_or(0))}};
  }
  return {};
}

Figures output_as_answer(const std::filesystem::path& output) {
  std::size_t digest = 0;
  std::int64_t lines = 0;
  std::ifstream file(output);
  for (std::string line; std::getline(file, line); ++lines)
    digest += std::hash<std::string>()(line);
  if (lines == 0) return {};
  return {{output_name, fmt::format("{}, digest {:x}", counted(lines, "line"), digest)}};
}

void record_answer(Run& run, const Figures& figures) {
  Names names;
  Names values;
  Names tolerances;
  for (const Figure& each : figures) {
    names.push_back(each.name);
    values.push_back(each.value);
    tolerances.push_back(fmt::format("{:.2g}", each.tolerance));
  }
  for (const auto& [fact, list] :
       {std::pair(facts::answer_names, names), std::pair(facts::answer_values, values),
        std::pair(facts::answer_tolerances, tolerances)})
    figures.empty() ? run.details.erase(fact) : run.details.set(fact, list);
  run.details.erase(facts::printed_numbers);
}

void record_printed_numbers(Run& run, const std::filesystem::path& output) {
  constexpr std::size_t most = 64;
  if (run.details.get(facts::answer_names) != Names{output_name}) return;
  std::deque<std::string> last;
  std::ifstream file(output);
  for (std::string word; file >> word;) {
    std::ranges::replace_if(
        word,
        [](char letter) {
          return contains("=:,;()[]{}", {&letter, 1});
        },
        ' ');
    for (const std::string& part : words_in(word)) {
      if (as_number(part)) last.push_back(part);
      if (last.size() > most) last.pop_front();
    }
  }
  if (!last.empty()) run.details.set(facts::printed_numbers, Names(last.begin(), last.end()));
}

bool has_answer(const Run& run) { return run.details.has(facts::answer_names); }

std::string disagreement(const Run& run, const Run& original) {
  if (!has_answer(original)) return "";
  const Names names = *original.details.get(facts::answer_names);
  if (run.details.get(facts::answer_names) != names) return names[0] + " is missing";
  for (std::size_t at = 0; at < names.size(); ++at) {
    const auto of = [&](const Run& whose, const RunFact<Names>& fact) {
      return whose.details.get(fact).value_or(Names()).at(at);
    };
    const std::string value = of(run, facts::answer_values);
    const std::string expected = of(original, facts::answer_values);
    const std::string tolerance = of(original, facts::answer_tolerances);
    const auto number = as_number(value);
    if (value == expected || (number && as_number(expected) &&
                              std::abs(*number - *as_number(expected)) <= parse_number(tolerance)))
      continue;
    if (names[at] == output_name)
      return "its output differs; if only in details such as the rank count, give --check";
    return fmt::format("{} is {}, but was {} as written{}", names[at], value, expected,
                       tolerance == "0" ? "" : " (tolerance " + tolerance + ")");
  }
  return "";
}

std::optional<double> change_of_answer(const Run& run, const Run& original) {
  const auto& fact =
      original.details.has(facts::printed_numbers) ? facts::printed_numbers : facts::answer_values;
  const Names values = run.details.get(fact).value_or(Names());
  const Names expected = original.details.get(fact).value_or(Names());
  if (values.empty() || values.size() != expected.size()) return std::nullopt;
  double largest = 0;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const auto now = as_number(values[at]);
    const auto before = as_number(expected[at]);
    if (!now || !before) return std::nullopt;
    if (now != before)
      largest =
          std::max(largest, std::abs(*now - *before) / std::abs(*before == 0 ? *now : *before));
  }
  return largest;
}

}  // namespace gpugap::tune
