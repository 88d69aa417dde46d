#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "cases/run_plan.hpp"
#include "cli/case_options.hpp"
#include "cli/commands.hpp"
#include "report/document.hpp"
#include "support/display.hpp"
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

struct RunArguments {
  RunOptions options;
  LaunchSize size;
  bool no_require_gpu = false;
};

std::string format_bound(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 600 * 60) return fmt::format("{:.0f} min", std::ceil(seconds / 60));
  return fmt::format("{:.0f} h", std::ceil(seconds / 3600));
}

void list_case(const RunOptions& options, const LaunchSize& size) {
  const RunPlan plan = plan_runs(options, workload_specs());
  Document::Table table{
      .header = {"run", "device", "ranks", "host memory", "device memory", "time, at most"},
      .alignment = "llrrrr"};
  Names skipped;
  bool ranks_are_open = false;
  double most_s = 0;
  double step_s = 0;
  for (const RunRequest& request : plan.requests) {
    const Forecast run = forecast(*plan.spec, request, options, size);
    if (!run.skipped.empty()) {
      if (options.require_gpu)
        throw InputError(fmt::format("--require-gpu: {} cannot run: {}", request.id, run.skipped));
      skipped.push_back(request.id + ": " + run.skipped);
      continue;
    }
    table.rows.push_back(
        {request.id, request.parameters.text("device"),
         run.ranks ? std::to_string(*run.ranks) : to_string(request.parameters.at("ranks")),
         format_bytes(run.memory.host),
         run.memory.device > 0 ? format_bytes(run.memory.device) : "-", format_bound(run.most_s)});
    ranks_are_open = ranks_are_open || !run.ranks;
    most_s += run.most_s;
    step_s = std::max(step_s, run.step_s);
  }
  Document out;
  out.heading(fmt::format("{} is valid: {} of {}.", options.case_file,
                          counted(std::ssize(plan.requests), "run"), plan.spec->name));
  if (!table.rows.empty()) {
    out.blocks.emplace_back(std::move(table));
    out.note("memory", ranks_are_open ? "Per rank, assuming the fewest ranks possible. Give your "
                                        "job's size with --ranks and --gpus."
                                      : "Per rank.");
    out.note("time",
             fmt::format("At most {}, remedies included. That allows each pass, set-up and check "
                         "max_seconds, or what its work needs on slow hardware: up to {}.",
                         format_bound(most_s), format_seconds(step_s)));
  }
  for (const std::string& reason : skipped) out.note("skipped", reason);
  print_result(to_text(out));
}

void check_flags(RunArguments& given) {
  RunOptions& options = given.options;
  if (options.force && options.resume) throw InputError("--resume excludes --force");
  if (!options.dry_run && (given.size.ranks || given.size.gpus))
    throw InputError(
        "--ranks and --gpus describe a launch to --dry-run; a real one gets them from mpirun or "
        "srun");
  if (given.no_require_gpu) options.require_gpu = false;
  if (options.dry_run && !options.output.empty()) OutputFile::check(results_request(options));
}

}  // namespace

Command run_command(std::function<int(const RunOptions&)> in_driver) {
  const auto given = std::make_shared<RunArguments>();
  const auto run = [given, in_driver = std::move(in_driver)](const Invocation& invocation) -> int {
    check_flags(*given);
    given->options.command = invocation.typed();
    if (given->options.dry_run) {
      list_case(given->options, given->size);
      return exit_ok;
    }
    if (!in_driver) hand_to_driver(invocation);
    return in_driver(given->options);
  };
  RunOptions& asked = given->options;
  std::vector<Option> options = case_options(asked);
  options.insert(
      options.end(),
      {{"CASE", &asked.case_file, "", "The case file (TOML)", true},
       {"--side",
        &asked.side,
        "",
        "Run only the CPU variants, or only the GPU variants",
        false,
        {"cpu", "gpu"}},
       {"-o,--output", &asked.output, "FILE.h5",
        "The results file; by default CASE.h5 in this directory"},
       {"--resume", &asked.resume, "", "Do only the runs that the results file lacks"},
       force_option(asked.force),
       {"--require-gpu", &asked.require_gpu, "",
        "Fail if a GPU variant cannot run, instead of skipping it"},
       {"--no-require-gpu", &given->no_require_gpu, "", "Undo a job script's --require-gpu"},
       {"--dry-run", &asked.dry_run, "",
        "Check the case, and list its runs, memory and time, without MPI"},
       {"--ranks", count_into(given->size.ranks), "N",
        "For --dry-run: the number of ranks to assume"},
       {"--gpus", count_into(given->size.gpus, 0), "N",
        "For --dry-run: the number of GPUs to assume"}});
  return {.name = "run",
          .summary = "Time a benchmark case on CPUs and GPUs, directly or under mpirun or srun",
          .example = "mpirun -n 16 gpugap run inputs/planewave_vdw.toml -o vdw.h5",
          .options = options,
          .run = run,
          .more_help = describe_workloads};
}

}  // namespace gpugap
