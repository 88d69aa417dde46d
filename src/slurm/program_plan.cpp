#include "slurm/program_plan.hpp"

#include <fmt/format.h>

#include "slurm/command_words.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

void refuse_unstartable(const Names& command, bool may_launch) {
  const std::string& first = command[0];
  if (first.empty() || first.starts_with('-'))
    throw InputError(fmt::format("'{}' is not a program; gpugap's options go before --", first));
  if (contains(first.substr(0, first.find('/')), "=")) {
    throw InputError(
        first +
        ": is not a program; export the variable before submitting, and the job inherits it");
  }
  if (!may_launch && is_launcher(program_in(command))) {
    throw InputError(
        program_in(command) +
        ": leave out the launcher and its options, since the job starts the ranks under the "
        "tracer itself; give their layout as --nodes, --ranks-per-node and --threads");
  }
}

/// "cpu" or "gpu", or empty for both.
std::string only_side(const JobRequest& given, const ProgramRequest& program) {
  std::string side = program.side;
  if (program.tune_options) {
    if (given.separate || !program.cpu_command.empty()) {
      throw InputError(
          "--tune is one job for one command, so it excludes --separate and --cpu-command; "
          "--side cpu tunes on CPU nodes");
    }
    if (side.empty()) side = given.cpu.is_given() && !given.gpu.is_given() ? "cpu" : "gpu";
  }
  if (side == "gpu" && (given.cpu.is_given() || !program.cpu_command.empty()))
    throw InputError("only the GPU side runs, so the flags that begin with --cpu- do not apply");
  if (side == "cpu" && (given.gpu.is_given() || given.gpus_per_node || given.mps))
    throw InputError("only the CPU side runs, so --mps and the flags for GPUs do not apply");
  return side;
}

ProgramRun run_on(bool on_gpus, const JobRequest& given, const ProgramRequest& program) {
  const SideRequest& own = on_gpus ? given.gpu : given.cpu;
  const SideRequest& other = on_gpus ? given.cpu : given.gpu;
  const bool same_program =
      program.cpu_command.empty() || program_in(program.cpu_command) == program_in(program.command);
  const auto ranks = own.ranks_per_node ? own.ranks_per_node : given.both.ranks_per_node;
  return {.on_gpus = on_gpus,
          .command = on_gpus || program.cpu_command.empty() ? program.command : program.cpu_command,
          .ranks_per_node = ranks,
          .said_to_use_mpi = ranks || (same_program && other.ranks_per_node)};
}

/// Where its sides share a job, the GPU's comes first: if time runs out, that trace says more.
std::vector<ProgramRun> runs_of(bool on_gpus, bool with_cpu_side, const JobRequest& given,
                                const ProgramRequest& program) {
  std::vector<ProgramRun> runs{run_on(on_gpus, given, program)};
  if (with_cpu_side) runs.push_back(run_on(false, given, program));
  return runs;
}

}  // namespace

std::vector<BatchJob> plan_program_jobs(const JobRequest& given, const ProgramRequest& program,
                                        const Site& site) {
  const std::string side = only_side(given, program);
  refuse_unstartable(program.command, program.tune_options.has_value());
  if (!program.cpu_command.empty()) refuse_unstartable(program.cpu_command, false);
  const bool separate = wants_separate_jobs(given, site) && side.empty();
  const bool together = !separate && side.empty();

  std::vector<BatchJob> jobs;
  for (const bool on_gpus : separate ? std::set{false, true} : std::set{side != "cpu"}) {
    BatchJob job = job_for(given, site, on_gpus);
    job.program = {program.name, runs_of(on_gpus, together, given, program), program.tune_options};
    job.minutes = given.minutes.value_or(default_program_minutes);
    if (!together) job.run.side = on_gpus ? "gpu" : "cpu";
    // Else Slurm would allot the cores of a single rank, however many GPUs there are.
    if (job.shared && !job.ranks_per_node) job.ranks_per_node = job.type.gpus_per_node;
    for (const std::int64_t nodes : node_counts(given, on_gpus))
      jobs.emplace_back(job).nodes = nodes;
  }
  if (program.tune_options && jobs.size() > 1)
    throw InputError("--tune is one job, so --nodes takes one count");
  return jobs;
}

}  // namespace gpugap
