#include "slurm/job_script.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "slurm/job_names.hpp"
#include "slurm/program_script.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

constexpr const char* shebang = "#!/usr/bin/env bash\n";

/// sbatch splits a directive at spaces and ends it at '#', but takes a backslash anywhere.
std::string directive(const std::string& option) {
  if (shell_quote(option) == option) return fmt::format("#SBATCH {}\n", option);
  std::string escaped;
  for (const char letter : option) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return fmt::format("#SBATCH \"{}\"\n", escaped);
}

std::string directives(const Names& options) {
  std::string text;
  for (const std::string& option : options) {
    // "-C gpu" is two words, and "--comment=a b" is one.
    const auto space = option.find_first_of(" =");
    const bool two = space != std::string::npos && option[space] == ' ';
    const char* joint = option.starts_with("--") ? "=" : "";
    text += directive(
        two ? option.substr(0, space) + joint + std::string(trim(option.substr(space))) : option);
  }
  return text;
}

std::string where_to_queue(const BatchJob& job, const std::string& name) {
  std::string text = directive("--job-name=" + name);
  if (!job.account.empty()) text += directive("--account=" + job.account);
  if (!job.type.partition.empty()) text += directive("--partition=" + job.type.partition);
  return text + directives(job.type.sbatch);
}

std::string source_line(const char* script) {
  return "source " + shell_quote((shared_folder() / "jobscripts" / script).string()) + "\n";
}

/// What must precede sbatch. A Slurm that is too old is refused before the wait in the queue.
std::string before_submitting(const std::vector<BatchJob>& jobs) {
  const bool mps = std::ranges::any_of(jobs, &BatchJob::mps);
  return source_line("slurm.sh") + (mps ? "require_slurm_for_mps\n" : "");
}

std::string gpus_of(const BatchJob& job) {
  return job.type.gpus_per_node ? fmt::format("--gpus-per-node={}", *job.type.gpus_per_node) : "";
}

std::string resources(const BatchJob& job) {
  constexpr std::int64_t minutes_worth_a_warning = 5;
  std::string text = directive(fmt::format("--nodes={}", job.nodes));
  if (job.ranks_per_node)
    text += directive(fmt::format("--ntasks-per-node={}", *job.ranks_per_node));
  if (job.threads) text += directive(fmt::format("--cpus-per-task={}", *job.threads));
  if (job.type.gpus_per_node) text += directive(gpus_of(job));
  if (!job.shared) text += directive("--exclusive");
  text += directive(fmt::format("--time={:02}:{:02}:00", job.minutes / 60, job.minutes % 60));
  // A trace cannot be resumed, and a user's program may die of the signal: only tune gets it.
  if (job.traces()) return text + directive("--no-requeue");
  if (job.minutes >= minutes_worth_a_warning)
    text += directive(job.tunes() ? "--signal=B:USR1@60" : "--signal=USR1@60");
  return text + directive("--requeue") + directive("--open-mode=append");
}

Names run_words(const RunOptions& run) {
  Names words{"run", run.case_file};
  if (!run.side.empty()) words.insert(words.end(), {"--side", run.side});
  // In one word, so that no value can pass for a flag.
  for (const std::string& name : run.only) words.push_back("--only=" + name);
  for (const std::string& assignment : run.overrides)
    words.insert(words.end(), {"--set", assignment});
  if (run.no_remedies) words.emplace_back("--no-remedies");
  if (run.require_gpu) words.emplace_back("--require-gpu");
  return words;
}

std::string case_lines(const BatchJob& job, bool in_study) {
  std::string text;
  if (job.threads) text += fmt::format("export OMP_NUM_THREADS={}\n", *job.threads);
  if (job.mps) text += "start_mps\n";
  return text +
         fmt::format(
             "srun --ntasks-per-node=\"$RANKS_PER_NODE\" --cpus-per-task=\"$CORES_PER_RANK\" "
             "--hint=nomultithread \\\n  {} {} \\\n  --resume -o {} "
             "&\nawait_step\n",
             gpugap_word(), shell_command(run_words(job.run)), results_words(job, in_study)[0]);
}

std::string batch_script(const BatchJob& job, bool in_study) {
  return where_to_queue(job, safe_name(job) + (in_study ? study_suffix(job) : "")) +
         resources(job) + directives(job.sbatch) + "set -eo pipefail\n" + site_script(job.type) +
         (job.program ? program_lines(job, in_study) : case_lines(job, in_study));
}

/// The least that the cheapest of the jobs' partitions will take.
std::string small_job(const BatchJob& like, const std::string& name) {
  return where_to_queue(like, name) + directives(like.sbatch) + directive("--ntasks=1") +
         (like.type.gpus_per_node ? directive("--gpus-per-node=1") : "") +
         directive("--time=00:05:00");
}

std::string verdict_script(const std::vector<BatchJob>& jobs, const std::string& site) {
  std::string text = small_job(jobs[0], safe_name(jobs[0]) + "-verdict") + "set -eo pipefail\n" +
                     site_script(jobs[0].type) +
                     fmt::format("study_verdict {} {}", gpugap_word(),
                                 shell_quote(site.empty() ? "/dev/null" : site));
  for (const BatchJob& job : jobs) text += " \\\n  " + join(results_words(job, true), " ");
  return text + "\n";
}

/// No line of a script can end the here-document: users' text never starts a line, but for setup.
std::string submission(const std::string& arguments, const std::string& script) {
  return fmt::format("\nsubmit{} <<'END_OF_GPUGAP_JOB'\n{}{}END_OF_GPUGAP_JOB\n", arguments,
                     shebang, script);
}

}  // namespace

std::string site_script(const NodeType& type) {
  std::string text;
  if (!type.modules.empty()) text += "module load " + shell_command(type.modules) + "\n";
  for (const std::string& line : type.setup) text += line + "\n";
  if (!type.mpi.empty()) text += "export SLURM_MPI_TYPE=" + shell_quote(type.mpi) + "\n";
  if (type.cores_per_node) text += fmt::format("CORES_PER_NODE={}\n", *type.cores_per_node);
  if (type.gpus_per_node) text += fmt::format("GPUS_PER_NODE={}\n", *type.gpus_per_node);
  return text + source_line("common.sh");
}

std::string job_script(const std::vector<BatchJob>& jobs, const std::string& site) {
  const std::string resuming = jobs[0].traces()
                                   ? ""
                                   : "# To resume an interrupted job, set GPUGAP_JOB_ID to the "
                                     "number in its results file's name.\n";
  if (jobs.size() == 1) {
    return shebang +
           std::string("# Submit this with sbatch. The verdict is printed into the job's log.\n") +
           resuming + batch_script(jobs[0], false);
  }
  std::string text = fmt::format(
      "{}# Run this with bash, or submit it. It submits {} jobs, and then one that prints their "
      "verdict.\n{}{}set -eo pipefail\n{}",
      shebang, jobs.size(), resuming, small_job(jobs[0], safe_name(jobs[0]) + "-submit"),
      before_submitting(jobs));
  for (const BatchJob& job : jobs) {
    // Two runs of a program in one directory would overwrite each other's files.
    const bool waits = job.program && &job != jobs.data();
    text += submission(waits ? R"( --dependency="afterany:${submitted[-1]}")" : "",
                       batch_script(job, true));
  }
  return text + submission(R"sh( --dependency="afterany$(printf ':%s' "${submitted[@]}")")sh",
                           verdict_script(jobs, site));
}

std::string submit_command(const std::vector<BatchJob>& jobs) {
  if (jobs.size() > 1) return "bash";
  return "bash -c " + shell_quote(before_submitting(jobs) + "forget_outer_job && exec sbatch");
}

}  // namespace gpugap
