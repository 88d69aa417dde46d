#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "support/error.hpp"
#include "support/text.hpp"
#include "workloads/specs.hpp"

namespace gpugap {
namespace {

std::string describe_key(const Key& key) {
  std::string fallback = "required";
  if (key.fallback) fallback = "default " + to_string(*key.fallback);
  if (!key.same_as.empty()) fallback = "default " + key.same_as;
  std::string text;
  for (const std::string& line :
       wrap(fmt::format("{} ({}; {})", key.help, describe_values(key), fallback), 80)) {
    text += fmt::format("  {:<15} {}\n", text.empty() ? key.name : "", line);
  }
  return text;
}

std::string describe_workloads() {
  const std::vector<Key> common = with_common_keys({});
  std::string text;
  for (const WorkloadSpec& spec : workload_specs()) {
    text += fmt::format("\nWorkload {}: {}\n", spec.name, spec.summary);
    for (std::size_t i = 0; i + common.size() < spec.keys.size(); ++i)
      text += describe_key(spec.keys[i]);
  }
  text += "\nEvery workload\n";
  for (const Key& key : common) text += describe_key(key);
  return text;
}

void add_repeatable(CLI::App& app, const char* flag, Names& values, const char* type,
                    const char* help) {
  app.add_option(flag, values, help)->type_name(type)->allow_extra_args(false);
}

void add_files_and_format(CLI::App& app, Arguments& arguments) {
  app.add_option("FILE", arguments.files, "Results files or job logs; - is standard input")
      ->required()
      ->type_name("");
  app.add_option("--format", arguments.format, "How to print it")
      ->check(CLI::IsMember({"text", "json", "csv", "markdown"}));
}

void add_run(CLI::App& root, RunOptions& options) {
  CLI::App& app =
      *root.add_subcommand("run", "Time the variants of a case, alone or under mpirun or srun");
  app.add_option("CASE", options.case_file, "The case file (TOML)")->required()->type_name("");
  app.add_option("-o,--output", options.output, "The results file; by default CASE.h5, here")
      ->type_name("FILE.h5");
  add_repeatable(app, "--only", options.only, "VARIANT", "Run just this variant; may be repeated");
  add_repeatable(app, "--set", options.overrides, "KEY=VALUE",
                 "Override a key in every variant; may be repeated");
  app.add_flag("--no-remedies", options.no_remedies, "Try no remedies after the GPU variants");
  CLI::Option* resume =
      app.add_flag("--resume", options.resume, "Do only the runs that the results file lacks");
  app.add_flag("--force,--overwrite", options.force, "Replace an existing results file")
      ->excludes(resume);
  app.add_flag("--dry-run", options.dry_run, "Check the case and list its runs, without MPI");
  app.add_flag("--require-gpu", options.require_gpu,
               "Fail, and not skip, if a GPU variant cannot run");
  app.footer([] {
    return "Example: mpirun -n 16 gpugap run inputs/planewave_vdw.toml -o vdw.h5\n" +
           describe_workloads();
  });
}

void add_analysis(CLI::App& root, Arguments& arguments) {
  CLI::App& compare =
      *root.add_subcommand("compare", "Say where one run loses to another, and why");
  add_files_and_format(compare, arguments);
  compare
      .add_option("--baseline", arguments.baseline,
                  "The run to compare against; by default the fastest CPU run")
      ->type_name("NAME");
  const auto read_ratio = [&arguments](const std::string& text) {
    arguments.fail_over = parse_number(text);
    if (!(arguments.fail_over > 0.0))
      throw CLI::ValidationError("--fail-over", "must be a ratio above 0, such as 1.1");
  };
  compare
      .add_option_function<std::string>("--fail-over", read_ratio,
                                        "Exit with 3 if a ratio is above this, or there is none")
      ->type_name("RATIO");
  compare.footer("Example: gpugap compare pw-cpu.out pw-gpu.out");

  CLI::App& show = *root.add_subcommand("show", "Print each run's routines and findings");
  add_files_and_format(show, arguments);
  show.footer("Example: gpugap show slurm-1234.out --format json");

  CLI::App& import = *root.add_subcommand("import", "Store job logs as a results file");
  import.add_option("LOG", arguments.files, "Job logs; - is standard input")
      ->required()
      ->type_name("");
  import.add_option("-o,--output", arguments.output, "The results file")
      ->required()
      ->type_name("FILE.h5");
  import.add_flag("--force,--overwrite", arguments.force, "Replace an existing file");
  import.footer("Example: gpugap import pw-cpu.out pw-gpu.out -o ticket.h5");

  CLI::App& replay = *root.add_subcommand("replay", "Write a case with the shape of a pw.x job");
  replay.add_option("FILE", arguments.files, "A pw.x log, or a results file that holds one")
      ->required()
      ->expected(1)
      ->allow_extra_args(false)
      ->type_name("");
  replay.add_option("-o,--output", arguments.output, "The case file; by default standard output")
      ->type_name("CASE.toml");
  add_repeatable(replay, "--set", arguments.overrides, "KEY=VALUE",
                 "Give or override a key; may be repeated");
  replay
      .add_option("--run", arguments.run_number,
                  "Which run of the file, from 1; by default the longest")
      ->check(CLI::Range(1, 1'000'000))
      ->type_name("N");
  replay.add_flag("--force,--overwrite", arguments.force, "Replace an existing file");
  replay.footer("Example: gpugap replay pw-gpu.out -o job.toml");
}

void refuse_unknown_command(const CLI::App& root, const std::string& word) {
  Names commands;
  for (const CLI::App* command : root.get_subcommands({})) commands.push_back(command->get_name());
  if (word.starts_with('-') || std::ranges::count(commands, word) > 0) return;
  throw CLI::ValidationError(
      fmt::format("unknown command '{}'; {}", word, suggest(word, commands)));
}

}  // namespace

Arguments parse_arguments(int argc, char** argv) {
  Arguments arguments;
  CLI::App root("Where, and why, does my GPU run lose to my CPU run, and what fixes it?", "gpugap");
  root.set_version_flag("--version", "gpugap " GPUGAP_VERSION);
  root.require_subcommand(1);
  add_run(root, arguments.run);
  add_analysis(root, arguments);
  try {
    if (argc > 1) refuse_unknown_command(root, argv[1]);
    root.parse(argc, argv);
    arguments.command = root.get_subcommands().front()->get_name();
    arguments.run.command = "gpugap " + join({argv + 1, argv + argc}, " ");
  } catch (const CLI::Success& request) {
    root.exit(request);
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "gpugap: {}\n{}", printable(error.what()),
               argc > 1 ? "See gpugap --help.\n" : root.help());
    arguments.exit_status = exit_bad_input;
  }
  return arguments;
}

}  // namespace gpugap
