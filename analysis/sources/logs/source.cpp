#include "sources/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "results/facts.hpp"
#include "results/routine_tree.hpp"
#include "sources/logs/dispatch.hpp"
#include "sources/logs/reading.hpp"
#include "support/error.hpp"

namespace gpugap::logs {
namespace {

constexpr const char* source_name = "log";
constexpr std::size_t max_labelled_tasks = 1024;

[[noreturn]] void refuse_for_no_timings(const std::string& label, const TextFaults& faults) {
  if (faults.has_base64) {
    throw InputError(label +
                     ": found no timings. It is a mail with parts in base64: save those as files");
  }
  std::string message = label +
                        ": found no timings. Looked for a gpugap results file (HDF5), an Nsight "
                        "Systems export (SQLite) and a PyTorch profiler trace (JSON)";
  for (const Code& code : known_codes())
    message += fmt::format("; for {}: {}", code.name, code.looks_for);
  throw UnrecognisedInput(message + ". If its lines have a prefix or are wrapped, undo that first");
}

/// Labelled tasks may be separate programs, whose lines interleave.
using Tasks = std::map<std::pair<std::string, std::int64_t>, Dispatcher>;

TextFaults read_lines(Input& input, Tasks& tasks) {
  const auto unlabelled = tasks.try_emplace({}, input).first;
  return for_each_line(*input.stream, [&](const Line& line) {
    auto task = unlabelled;
    if (line.task != 0 || !line.origin.empty()) {
      const Tasks::key_type key(line.origin, line.task);
      if (tasks.size() >= max_labelled_tasks && !tasks.contains(key)) return;
      task = tasks.try_emplace(key, input).first;
    }
    try {
      task->second.read(line.text);
    } catch (const FormatError& error) {
      throw InputError(fmt::format("{}:{}: {}", input.label(), line.number, error.what()));
    }
  });
}

/// Several runs are identified by their hosts or files if those differ, or else by number.
void name_runs(Runs& runs, const Names& origins, const std::string& label) {
  const std::set<std::string> distinct(origins.begin(), origins.end());
  const bool by_origin = distinct.size() == runs.size() && !distinct.contains("");
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].id = runs[i].name = std::filesystem::path(label).filename().string();
    if (runs.size() > 1) runs[i].id += "#" + (by_origin ? origins[i] : std::to_string(i + 1));
  }
}

Contents read(Input& input) {
  Tasks tasks;
  const TextFaults faults = read_lines(input, tasks);
  Runs runs;
  Names origins;
  try {
    for (auto& [task, dispatcher] : tasks) {
      for (Run& run : dispatcher.finish()) {
        check_routine_tree(run);
        run.source = source_name;
        run.details.set(facts::file, input.label());
        for (const std::string& caveat : faults.caveats) add_caveat(run, caveat);
        runs.push_back(std::move(run));
        origins.push_back(task.first);
      }
    }
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: at its end: {}", input.label(), error.what()));
  }
  if (runs.empty()) refuse_for_no_timings(input.label(), faults);
  name_runs(runs, origins, input.label());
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
          .describe = describe,
          .takes_a_device = true,
          .is_streamed = true};
}

}  // namespace gpugap::logs
