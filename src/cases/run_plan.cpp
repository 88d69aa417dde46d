#include "cases/run_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "process/environment.hpp"
#include "results/energy.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/partition.hpp"

namespace gpugap {
namespace {

std::optional<Index> ranks_of(const WorkloadSpec& spec, const Parameters& run,
                              const LaunchSize& size) {
  if (const auto number = run.find_as<std::int64_t>("ranks")) return number;
  std::optional<Index> ranks = size.ranks;
  if (run.is("ranks", "half") && ranks) ranks = divide_up(*ranks, 2);
  if (counts_ranks_by_gpu(run))
    ranks = size.gpus ? std::optional(*size.gpus * run.integer("ranks_per_gpu")) : std::nullopt;
  // GPUs that no rank takes stay idle.
  if (counts_ranks_by_gpu(run) && size.ranks && size.gpus > size.ranks)
    ranks = *size.ranks * run.integer("ranks_per_gpu");
  if (follows_gpus(spec, run) && size.gpus > 0) {
    const Index gpus = std::min(*size.gpus, size.ranks.value_or(*size.gpus));
    ranks = at_least_a_pair(gpus * run.integer("ranks_per_gpu"), size.ranks.value_or(1));
  }
  if (ranks && spec.max_ranks != nullptr && run.is("ranks", "auto"))
    ranks = std::min(*ranks, spec.max_ranks(run));
  return ranks;
}

/// An upper bound: every remedy that a large launch would be offered, even one that changes
/// nothing. Passes of `pass_s` use up the time for remedies, which alternatives do not count
/// towards.
double max_remedies(const WorkloadSpec& spec, const Parameters& resolved, double pass_s) {
  constexpr Index plenty = 4096;
  constexpr double min_passes = 4;
  const std::vector<Remedy> offered =
      spec.remedies(resolved, {.ranks = plenty, .gpus = 1, .threads = plenty});
  const auto alternatives = std::ranges::count(offered, true, &Remedy::alternative);
  return std::min(static_cast<double>(offered.size()),
                  static_cast<double>(alternatives) +
                      std::ceil(seconds_for_remedies(resolved) / (min_passes * pass_s)));
}

/// On slow cores and GPUs, since too short a limit costs the whole run.
double pass_seconds(const WorkloadSpec& spec, const Parameters& run, double cores, double gpus) {
  constexpr Effort core_rate{.operations = 1e10, .bytes = 1e9};
  constexpr Effort gpu_rate{.operations = 2e12, .bytes = 2e11};
  const auto seconds = [](const Effort& effort, const Effort& rate, double processors) {
    return (effort.operations / rate.operations + effort.bytes / rate.bytes) / processors;
  };
  PassEffort effort = spec.effort == nullptr ? PassEffort() : spec.effort(run);
  // Whatever else it does, its arrays are filled, traversed and checked.
  const MemoryNeed memory = spec.memory(run);
  const auto ranks = static_cast<double>(run.integer("ranks"));
  effort.host.bytes = std::max(effort.host.bytes, memory.host * ranks);
  effort.device.bytes = std::max(effort.device.bytes, memory.device * ranks);
  return seconds(effort.host, core_rate, cores) + seconds(effort.device, gpu_rate, gpus);
}

}  // namespace

RunPlan plan_runs(const RunOptions& options, const std::vector<WorkloadSpec>& workloads) {
  const std::string text = read_file(find_input(options.case_file), max_case_bytes);
  CaseFile file = parse_case(text, options.case_file, workloads);
  apply_overrides(file, options.overrides);
  RunPlan plan{.spec = file.spec, .case_text = to_plain_text(text), .whole_case = list_runs(file)};
  keep_variants(file, options.only);
  plan.requests = list_runs(file);
  std::erase_if(plan.requests, [&](const RunRequest& request) {
    return options.side == (needs_gpu(request.parameters) ? "cpu" : "gpu");
  });
  if (plan.requests.empty()) {
    throw InputError(
        fmt::format("--side {}: {} has no run for that side", options.side, options.case_file));
  }
  return plan;
}

OutputRequest results_request(const RunOptions& options) {
  const auto task = slurm_job().find_as<std::string>("slurm_array_task_id");
  const std::string beside_case =
      std::filesystem::path(options.case_file).stem().string() + (task ? "-" + *task : "") + ".h5";
  return {.name = options.output.empty() ? beside_case : options.output,
          .may_replace = options.force || options.resume,
          .inputs = {options.case_file},
          .why_no_stream = "run saves its results again after each one"};
}

bool counts_ranks_by_gpu(const Parameters& run) {
  return run.is("ranks", "per_gpu") || (run.is("device", "gpu") && run.is("ranks", "auto"));
}

bool follows_gpus(const WorkloadSpec& spec, const Parameters& run) {
  return spec.ranks_follow_gpus && run.is("ranks", "auto");
}

std::int64_t at_least_a_pair(std::int64_t ranks, std::int64_t available) {
  return std::max(ranks, std::min<std::int64_t>(available, 2));
}

bool needs_gpu(const Parameters& run) {
  return run.is("device", "gpu") || counts_ranks_by_gpu(run);
}

bool tries_remedies(const WorkloadSpec& spec, const Parameters& run, const RunOptions& options) {
  return (run.is("device", "gpu") || spec.remedies_on_cpu) && run.flag("remedies") &&
         !options.no_remedies;
}

double seconds_for_remedies(const Parameters& run) {
  return 30 * std::max(run.number("max_seconds"), 1.0);
}

Forecast forecast(const WorkloadSpec& spec, const RunRequest& request, const RunOptions& options,
                  const LaunchSize& size) {
  Parameters run = request.parameters;
  Forecast result{.ranks = ranks_of(spec, run, size),
                  .step_s = std::max(run.number("max_seconds"), 1.0)};
  if (needs_gpu(run) && size.gpus == 0) return {.skipped = "the launch has no GPU"};
  if (size.ranks && result.ranks > size.ranks) {
    if (counts_ranks_by_gpu(run))
      return {.skipped = fmt::format("the launch has fewer than {} ranks for each GPU",
                                     run.integer("ranks_per_gpu"))};
    request.refuse({"ranks", fmt::format("ranks is {}, but the launch would have {}", *result.ranks,
                                         *size.ranks)});
  }
  run["ranks"] = result.ranks.value_or(run.find_as<std::int64_t>("pools").value_or(1));
  if (run.is("threads", "auto")) run["threads"] = Index{1};
  if (run.is("exchange", "auto")) run["exchange"] = "alltoall";
  if (spec.resolve != nullptr) spec.resolve(run);
  if (const auto objection = result.ranks ? spec.object(run) : std::nullopt)
    request.refuse(*objection);
  result.memory = spec.memory(run);
  const Index ranks = run.integer("ranks");
  const bool fills_the_cores = !needs_gpu(run) && !request.parameters.find_as<Index>("ranks");
  const Index cores = std::max(ranks * run.integer("threads"), fills_the_cores ? size.cores : 1);
  const double pass_s =
      pass_seconds(spec, run, static_cast<double>(cores),
                   static_cast<double>(std::clamp<Index>(size.gpus.value_or(1), 1, ranks)));
  // The set-up, the cold pass, two of warm-up, three samples, one with timers, and the check. A
  // pass past ten times max_seconds gets no warm-up, and one sample. The last pass of the energy's
  // window can double it.
  const double run_s =
      std::max(9 * std::clamp(pass_s, result.step_s, 10 * result.step_s), 5 * pass_s) +
      2 * energy_window_of_case(run.number("max_seconds"));
  result.step_s = std::max(result.step_s, pass_s);
  // The passes may well be shorter than that, and leave time for more remedies.
  const double tries = tries_remedies(spec, run, options) ? max_remedies(spec, run, pass_s / 4) : 0;
  result.most_s = run_s * (1 + tries);
  return result;
}

}  // namespace gpugap
