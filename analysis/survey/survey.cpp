#include "survey/survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"
#include "survey/cpu_matches.hpp"
#include "survey/reading.hpp"
#include "survey/waste.hpp"

namespace gpugap::survey {
namespace {

void add_to(Sum& sum, const Job& job) {
  ++sum.jobs;
  sum.unjudged += job.wasted_gpu_hours ? 0 : 1;
  if (job.gpu_hours) sum.gpu_hours = sum.gpu_hours.value_or(0) + *job.gpu_hours;
  if (job.wasted_gpu_hours)
    sum.wasted_gpu_hours = sum.wasted_gpu_hours.value_or(0) + *job.wasted_gpu_hours;
}

/// A job for which `name_of_job` gives nothing is left out.
Breakdown broken_down(const std::vector<Job>& jobs, const char* by,
                      std::string (*name_of_job)(const Job&)) {
  std::map<std::string, Sum> sums;
  for (const Job& job : jobs) {
    const std::string name = name_of_job(job);
    if (job.may_have_held_gpus() && !name.empty())
      add_to(sums.try_emplace(name, Sum{name}).first->second, job);
  }
  Breakdown breakdown{by};
  for (auto& [name, sum] : sums) breakdown.sums.push_back(std::move(sum));
  std::ranges::stable_sort(breakdown.sums, std::greater(), &Sum::wasted_gpu_hours);
  return breakdown;
}

void add_sums(Survey& survey) {
  for (const Job& job : survey.jobs) {
    if (job.may_have_held_gpus()) add_to(survey.total, job);
  }
  const auto code = [](const Job& job) { return job.program.empty() ? "unknown" : job.program; };
  const auto cause = [](const Job& job) -> std::string {
    if (!(job.wasted_gpu_hours > 0.0)) return "";
    return job.finding.empty() ? "unexplained" : job.finding;
  };
  survey.breakdowns = {
      broken_down(survey.jobs, "code", code), broken_down(survey.jobs, "cause", cause),
      broken_down(survey.jobs, "user", [](const Job& job) { return job.user; }),
      broken_down(survey.jobs, "account", [](const Job& job) { return job.account; })};
}

void add_jobs(Survey& survey, const Joined& joined, const Request& request) {
  Sum unseen;
  std::int64_t unaccounted = 0;
  for (const Evidence& evidence : joined.jobs) {
    Job job = weigh_job(evidence, request.gpus_per_node);
    unaccounted += evidence.accounted == nullptr ? 1 : 0;
    if (job.file.empty() && !job.wasted_gpu_hours) {
      add_to(unseen, job);
    } else {
      survey.jobs.push_back(std::move(job));
    }
  }
  if (unseen.jobs > 0) {
    survey.notes.push_back(
        fmt::format("The accounting has {} whose output was not found, with {:.1f} GPU-hours. That "
                    "is left out.",
                    counted(unseen.jobs, "further GPU job"), *unseen.gpu_hours));
  }
  if (joined.possible_copies > 0) {
    survey.notes.push_back(fmt::format(
        "The times of {} are exactly those of another, as a backup's would be. Each is counted.",
        counted(joined.possible_copies, "output")));
  }
  if (request.sacct.empty()) {
    survey.notes.emplace_back(
        "Without --sacct, only the GPUs and the time that a run used are counted, and a CPU run in "
        "a GPU job is not seen.");
  } else if (unaccounted > 0) {
    survey.notes.push_back(fmt::format(
        "No job in the accounting could be matched to {}. Put the job id in the file's name.",
        counted(unaccounted, "output")));
  }
}

}  // namespace

Survey take_survey(const Request& request) {
  const Accounting accounting =
      request.sacct.empty() ? Accounting() : read_accounting(request.sacct);
  Walk found = walk(request.paths);
  std::vector<Output> outputs = read_outputs(found);
  judge_against_cpu_runs(outputs);

  Survey survey{.skipped = std::move(found.skipped),
                .charge_unit = request.charge_unit,
                .notes = accounting.notes};
  if (request.node_hour_charge && request.gpus_per_node > 0)
    survey.gpu_hour_charge =
        *request.node_hour_charge / static_cast<double>(*request.gpus_per_node);
  add_jobs(survey, join_by_job(outputs, found.files, accounting), request);
  std::ranges::stable_sort(survey.jobs, std::greater(), [](const Job& job) {
    return std::tuple(job.wasted_gpu_hours, job.wasted_share.value_or(0) * job.wall_s.value_or(0),
                      job.gpu_hours);
  });
  std::ranges::sort(survey.skipped, {}, &Skipped::file);
  add_sums(survey);
  for (const Output& output : outputs) survey.files_read.push_back(output.file.path);
  return survey;
}

}  // namespace gpugap::survey
