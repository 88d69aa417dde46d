#include "slurm/program_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "slurm/command_words.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

/// Whether the word will name the same file in the job as it does here.
bool is_settled(const BatchJob& job, const std::string& word) {
  const auto moves = [](const std::string& option) {
    return option.starts_with("-D") || option.starts_with("--chdir");
  };
  return contains(word, "/") && job.type.setup.empty() && std::ranges::none_of(job.sbatch, moves) &&
         std::ranges::none_of(job.type.sbatch, moves);
}

std::optional<std::string> note_on(const BatchJob& job, const ProgramRun& run, ProgramKind kind) {
  const std::string& word = program_in(run.command);
  if (kind == ProgramKind::missing) {
    if (is_settled(job, word)) throw InputError(word + ": is not an executable file");
    return word + " is not found here, so the site's modules or set-up must provide it";
  }
  if (kind == ProgramKind::with_mpi || run.said_to_use_mpi || is_launcher(word))
    return std::nullopt;
  const std::string remedy = "if it is an MPI program, say so with --ranks-per-node";
  if (job.nodes > 1 && is_settled(job, word)) {
    throw InputError(fmt::format("{} does not itself call MPI, so it cannot use {} nodes; {}", word,
                                 job.nodes, remedy));
  }
  return word + " does not itself call MPI, so it starts as one process; " + remedy;
}

}  // namespace

std::set<std::string> check_programs(
    const std::vector<BatchJob>& jobs,
    const std::function<ProgramKind(const std::string&)>& kind_of) {
  std::set<std::string> notes;
  for (const BatchJob& job : jobs) {
    for (const ProgramRun& run : job.program->runs) {
      if (const auto note = note_on(job, run, kind_of(program_in(run.command))))
        notes.insert(*note);
    }
    if (job.shared && !job.threads &&
        job.ranks_per_node.value_or(1) <= job.type.gpus_per_node.value_or(1)) {
      notes.insert(
          "--shared: Slurm will give the job few cores, often just one; --threads asks for them, "
          "or --ranks-per-node for an MPI program");
    }
  }
  return notes;
}

}  // namespace gpugap
