#include "slurm/job_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cases/run_plan.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "workloads/specs.hpp"

namespace gpugap {
namespace {

/// Where the site states a node's cores: sets the ranks that fill them, and refuses more.
void fill_cores(BatchJob& job, bool on_gpus, std::int64_t node_gpus) {
  const Count cores = job.type.cores_per_node;
  if (!cores) return;
  // On a shared node, each GPU comes with its share of the cores.
  const std::int64_t own_cores =
      job.shared && on_gpus ? std::min(*cores * *job.type.gpus_per_node / node_gpus, *cores)
                            : *cores;
  const std::int64_t threads = job.threads.value_or(1);
  if (!job.ranks_per_node) job.ranks_per_node = std::max<std::int64_t>(own_cores / threads, 1);
  if (*job.ranks_per_node * threads > *cores) {
    throw InputError(fmt::format("{} of {} need more than the {} of the site's {} nodes",
                                 counted(*job.ranks_per_node, "rank"), counted(threads, "thread"),
                                 counted(*cores, "core"), on_gpus ? "GPU" : "CPU"));
  }
}

/// Checks every run against the job's size, and returns a time limit with room to spare.
std::int64_t check_and_time(const BatchJob& job) {
  constexpr double spare_minutes = 10;
  const RunPlan plan = plan_runs(job.run, workload_specs());
  const std::int64_t assumed_cores = job.shared ? 1 : 32;
  LaunchSize size{
      .gpus = job.nodes * job.type.gpus_per_node.value_or(0),
      .cores = job.nodes * (job.ranks_per_node ? *job.ranks_per_node * job.threads.value_or(1)
                                               : assumed_cores)};
  if (job.ranks_per_node) size.ranks = job.nodes * *job.ranks_per_node;
  double seconds = 0;
  for (const RunRequest& request : plan.requests) {
    const Forecast expected = forecast(*plan.spec, request, job.run, size);
    if (job.run.require_gpu && !expected.skipped.empty())
      throw InputError(
          fmt::format("{} could not run in this job: {}", request.id, expected.skipped));
    seconds += expected.most_s;
  }
  constexpr double a_year_in_minutes = 525'600;
  return std::llround(std::min(std::ceil(seconds / 60) + spare_minutes, a_year_in_minutes));
}

}  // namespace

BatchJob job_for(const JobRequest& given, const Site& site, bool on_gpus) {
  const SideRequest& own = on_gpus ? given.gpu : given.cpu;
  BatchJob job{
      .run = given.run,
      .account = given.account.empty() ? site.account : given.account,
      .type = on_gpus ? site.gpu : site.cpu,
      .ranks_per_node = own.ranks_per_node ? own.ranks_per_node : given.both.ranks_per_node,
      .threads = own.threads ? own.threads : given.both.threads,
      .mps = on_gpus && given.mps,
      .shared = given.shared};
  job.run.require_gpu = on_gpus && !given.no_require_gpu;
  for (const SideRequest* shape : {&given.both, &own}) {
    if (!shape->partition.empty()) job.type.partition = shape->partition;
    for (const std::string& option : shape->sbatch) {
      if (!option.starts_with('-'))
        throw InputError("--sbatch " + option + ": must be an option, as in --sbatch=--qos=debug");
      job.sbatch.push_back(option);
    }
  }
  if (!given.mpi.empty()) job.type.mpi = given.mpi;
  const std::int64_t node_gpus = job.type.gpus_per_node.value_or(1);
  if (on_gpus) job.type.gpus_per_node = given.gpus_per_node.value_or(job.shared ? 1 : node_gpus);
  fill_cores(job, on_gpus, node_gpus);
  if (job.shared) job.type.cores_per_node.reset();  // The job counts those that it was given.
  return job;
}

bool wants_separate_jobs(const JobRequest& given, const Site& site) {
  const bool sides_given = given.cpu.is_given() || given.gpu.is_given();
  if (given.together && (given.separate || sides_given))
    throw InputError("--together excludes --separate, and the flags for one side");
  if (given.separate || sides_given) return true;
  return !given.together && given.both.partition.empty() &&
         (site.cpu.partition != site.gpu.partition || site.cpu.sbatch != site.gpu.sbatch);
}

std::set<std::int64_t> node_counts(const JobRequest& given, bool on_gpus) {
  for (const SideRequest* shape : {on_gpus ? &given.gpu : &given.cpu, &given.both}) {
    if (!shape->nodes.empty()) return shape->nodes;
  }
  return {1};
}

std::vector<BatchJob> plan_jobs(const JobRequest& given, const Site& site) {
  std::set<bool> sides;
  const RunPlan plan = plan_runs(given.run, workload_specs());
  for (const RunRequest& request : plan.requests) sides.insert(needs_gpu(request.parameters));
  // Apart, the CPU side could not count its ranks by the GPUs.
  const bool belong_together = plan.spec->ranks_follow_gpus && !given.separate &&
                               !given.cpu.is_given() && !given.gpu.is_given();
  const bool separate = wants_separate_jobs(given, site) && sides.size() == 2 && !belong_together;
  if (!separate && sides.size() == 2) sides = {true};

  std::vector<BatchJob> jobs;
  for (const bool on_gpus : sides) {
    BatchJob job = job_for(given, site, on_gpus);
    if (separate) job.run.side = on_gpus ? "gpu" : "cpu";
    for (const std::int64_t nodes : node_counts(given, on_gpus)) {
      BatchJob& sized = jobs.emplace_back(job);
      sized.nodes = nodes;
      sized.minutes = given.minutes.value_or(check_and_time(sized));
    }
  }
  return jobs;
}

}  // namespace gpugap
