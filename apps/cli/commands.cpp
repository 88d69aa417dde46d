#include "cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "cases/run_list.hpp"
#include "logs/load.hpp"
#include "logs/qe/replay.hpp"
#include "report/document.hpp"
#include "report/formats.hpp"
#include "results/results_file.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "workloads/specs.hpp"

namespace gpugap {
namespace {

int apply_gate(const Analysis& analysis, double limit) {
  Names reasons;
  if (analysis.verdicts.empty()) reasons.emplace_back("there was nothing to compare");
  for (const Run& run : analysis.runs) {
    if (run.status == Status::failed && !run.is_remedy()) reasons.push_back(run.id + " failed");
  }
  for (const Verdict& verdict : analysis.verdicts) {
    if (!verdict.ratio) reasons.push_back(verdict.candidate->id + " has no ratio");
    if (verdict.ratio > limit) {
      reasons.push_back(fmt::format("{} takes {:.2f}x the time of {}", verdict.candidate->id,
                                    *verdict.ratio, verdict.baseline->id));
    }
  }
  for (const std::string& reason : reasons)
    print_message(fmt::format("--fail-over {}: {}", limit, reason));
  return reasons.empty() ? exit_ok : exit_gate;
}

int compare_files(const Arguments& arguments) {
  const Runs runs = load_runs(arguments.files);
  const Analysis analysis = analyse(runs, arguments.baseline);
  print_result(format_analysis(analysis, arguments.format));
  return arguments.fail_over ? apply_gate(analysis, *arguments.fail_over) : exit_ok;
}

void import_logs(const Arguments& arguments) {
  check_output_path(arguments.output, arguments.force);
  const Results results{
      .job = {{"command", arguments.run.command}, {"gpugap_version", GPUGAP_VERSION}},
      .runs = load_runs(arguments.files)};
  replace_file(arguments.output, encode_results(results));
  print_message(
      fmt::format("stored {} in {}", counted(std::ssize(results.runs), "run"), arguments.output));
}

void replay_log(const Arguments& arguments) {
  const Runs runs = load_runs(arguments.files);
  if (runs.empty() || arguments.run_number > std::ssize(runs)) {
    throw InputError(
        fmt::format("{}: holds only {}", arguments.files[0], counted(std::ssize(runs), "run")));
  }
  const Run& run = arguments.run_number > 0 ? runs[arguments.run_number - 1]
                                            : *std::ranges::max_element(runs, {}, &Run::wall_s);
  const qe::Replay replay = qe::replay(run, arguments.overrides);
  if (arguments.output.empty()) {
    print_result(replay.case_text);
  } else {
    check_output_path(arguments.output, arguments.force);
    replace_file(arguments.output, replay.case_text);
  }
  if (runs.size() > 1 && arguments.run_number == 0)
    print_message("replaying " + run.id + ", the longest run; --run N picks another");
  for (const std::string& note : replay.notes) print_message(note);
}

void list_case(const RunOptions& options) {
  CaseFile file =
      parse_case(read_file(options.case_file, max_case_bytes), options.case_file, workload_specs());
  apply_overrides(file, options.overrides);
  keep_variants(file, options.only);
  Document::Table table{.header = {"run", "device", "ranks", "host memory", "device memory"},
                        .alignment = "llrrr"};
  for (const RunRequest& request : list_runs(file)) {
    Parameters values = request.parameters;
    if (!values.find_as<std::int64_t>("ranks"))
      values["ranks"] = values.find_as<std::int64_t>("pools").value_or(1);
    if (file.spec->resolve != nullptr) file.spec->resolve(values);
    const MemoryNeed need = file.spec->memory(values);
    table.rows.push_back({request.id, values.text("device"),
                          to_string(request.parameters.at("ranks")), format_bytes(need.host),
                          need.device > 0 ? format_bytes(need.device) : "-"});
  }
  Document out;
  out.heading(fmt::format("{} is valid: {} of {}.", file.name,
                          counted(std::ssize(table.rows), "run"), file.spec->name));
  out.blocks.emplace_back(std::move(table));
  out.say(
      "Memory is per rank. Where the launch sets the ranks, it is for the fewest; more ranks share "
      "it.");
  print_result(to_text(out));
}

}  // namespace

int execute(const Arguments& arguments) {
  if (arguments.command == "compare") return compare_files(arguments);
  if (arguments.command == "show")
    print_result(format_runs(load_runs(arguments.files), arguments.format));
  if (arguments.command == "import") import_logs(arguments);
  if (arguments.command == "replay") replay_log(arguments);
  if (arguments.command == "run") list_case(arguments.run);
  return arguments.exit_status;
}

void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::runtime_error("cannot write to standard output");
  }
}

void print_message(std::string_view message) {
  fmt::print(stderr, "gpugap: {}\n", printable(message));
}

}  // namespace gpugap
