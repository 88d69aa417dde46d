#include "sources/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "results/facts.hpp"
#include "results/routine_tree.hpp"
#include "sources/logs/dispatch.hpp"
#include "support/error.hpp"

namespace gpugap::logs {
namespace {

constexpr const char* source_name = "log";
constexpr std::size_t max_labelled_tasks = 1024;

[[noreturn]] void refuse_for_no_timings(const std::string& label) {
  std::string message = label + ": found no timings. Looked for a gpugap results file (HDF5)";
  for (const Code& code : known_codes())
    message += fmt::format("; for {}: {}", code.name, code.looks_for);
  throw InputError(message);
}

Contents read(Input& input) {
  // Labelled tasks may be separate programs, whose lines interleave.
  std::map<std::int64_t, Dispatcher> tasks;
  const auto unlabelled = tasks.try_emplace(0).first;
  for_each_line(*input.stream, [&](const Line& line) {
    auto task = line.task == 0 ? unlabelled : tasks.find(line.task);
    if (task == tasks.end()) {
      if (tasks.size() >= max_labelled_tasks) return;
      task = tasks.try_emplace(line.task).first;
    }
    try {
      task->second.read(line.text);
    } catch (const FormatError& error) {
      throw InputError(fmt::format("{}:{}: {}", input.label(), line.number, error.what()));
    }
  });

  Runs runs;
  try {
    for (auto& [task, dispatcher] : tasks) {
      for (Run& run : dispatcher.finish()) {
        check_routine_tree(run);
        run.source = source_name;
        run.details.set(facts::file, input.label());
        runs.push_back(std::move(run));
      }
    }
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: at its end: {}", input.label(), error.what()));
  }
  if (runs.empty()) refuse_for_no_timings(input.label());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].name = std::filesystem::path(input.label()).filename().string();
    runs[i].id = runs.size() == 1 ? runs[i].name : fmt::format("{}#{}", runs[i].name, i + 1);
  }
  return {std::move(runs)};
}

void describe(Run& run) {
  constexpr double rounding_s = 0.1;  // Several times printed to 0.01 s.
  run.coverage = {
      .listing = run.details.holds(facts::lists_all_routines) ? Listing::top_level : Listing::some,
      .rounding_s = rounding_s};
  run.terms = {.known = WorkKnown::in_part,
               .identifying = run.details.get(facts::identifying_keys),
               .noted = run.details.get(facts::noted_keys).value_or(Names()),
               .rounded = run.details.get(facts::rounded_to_layout).value_or("")};
  run.terms.noted.insert(run.terms.noted.begin(), {"precision", "grid"});
  const auto code =
      std::ranges::find(known_codes(), run.details.get(facts::code).value_or(""), &Code::name);
  if (code != known_codes().end() && code->describe != nullptr) code->describe(run);
}

}  // namespace

Source source() {
  // Timings may stand anywhere in any text, so this source is the last to be asked.
  return {.name = source_name,
          .recognises = [](Input& input) { return input.stream.has_value(); },
          .read = read,
          .describe = describe};
}

}  // namespace gpugap::logs
