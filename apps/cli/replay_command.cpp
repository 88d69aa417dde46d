#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "cli/commands.hpp"
#include "replay/replay.hpp"
#include "sources/load.hpp"
#include "support/error.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

struct ReplayArguments {
  std::string file;
  std::string output = "-";
  Names overrides;
  std::int64_t run_number = 0;
  std::int64_t case_number = 0;
  bool force = false;
};

/// A case holds one workload, so the later ones go beside the first: job.toml, job-2-gemm.toml.
void write_cases(const ReplayArguments& arguments, const Run& run) {
  const auto [cases, notes] = replay(run, arguments.overrides);
  if (arguments.case_number > std::ssize(cases))
    throw InputError(fmt::format("--case {}: the run gives only {}", arguments.case_number,
                                 counted(std::ssize(cases), "case")));
  // All are taken before any is written.
  std::vector<std::optional<OutputFile>> files(cases.size());
  Names places(cases.size());
  const auto take = [&](std::size_t i, const std::string& name) {
    files[i].emplace(OutputRequest{name, arguments.force, {arguments.file}});
    places[i] = name == "-" ? "printed" : name;
  };
  take(std::max<std::int64_t>(arguments.case_number, 1) - 1, arguments.output);
  const std::string stem = std::filesystem::path(arguments.output).replace_extension();
  for (std::size_t i = 1; i < cases.size() && arguments.case_number == 0 && !files[0]->is_stream();
       ++i)
    take(i, fmt::format("{}-{}-{}.toml", stem, i + 1, cases[i].workload));
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (files[i]) files[i]->write(cases[i].text);
    if (cases[i].about.empty()) continue;
    print_message(fmt::format("{}: {}", files[i] ? places[i] : fmt::format("--case {}", i + 1),
                              cases[i].about));
  }
  for (const std::string& note : notes) print_message(note);
}

void replay_file(const ReplayArguments& arguments) {
  const Runs runs = load_files({arguments.file}).runs;
  if (runs.empty() || arguments.run_number > std::ssize(runs)) {
    throw InputError(
        fmt::format("{}: holds only {}", arguments.file, counted(std::ssize(runs), "run")));
  }
  const Run& run = arguments.run_number > 0 ? runs[arguments.run_number - 1]
                                            : *std::ranges::max_element(runs, {}, &Run::wall_s);
  write_cases(arguments, run);
  if (runs.size() > 1 && arguments.run_number == 0)
    print_message("replaying " + run.id + ", the longest run; --run N picks another");
}

}  // namespace

Command replay_command() {
  const auto given = std::make_shared<ReplayArguments>();
  const auto read_into = [](std::int64_t& number) -> Option::Reader {
    return [&number](const std::string& text) {
      number = parse_integer(text).value_or(0);
      if (number < 1) throw InputError("must be a whole number, from 1");
    };
  };
  return {
      .name = "replay",
      .summary = "Write benchmark cases from a pw.x job, or from a trace's most expensive calls",
      .example = "gpugap replay pw-gpu.out -o job.toml",
      .options = {{"FILE", &given->file, "", "A pw.x log, a trace or a profile", true},
                  {"-o,--output", &given->output, "CASE.toml",
                   "The case file; by default standard output"},
                  {"--set", &given->overrides, "KEY=VALUE",
                   "Set or override a key; may be repeated"},
                  {"--case", read_into(given->case_number), "N",
                   "Write only case N, counted from 1"},
                  {"--run", read_into(given->run_number), "N",
                   "Use run N of the file, counted from 1; by default the longest"},
                  force_option(given->force)},
      .run = [given](const Invocation&) {
        replay_file(*given);
        return exit_ok;
      }};
}

}  // namespace gpugap
