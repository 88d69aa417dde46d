#include "compare/energy.hpp"

#include "results/energy.hpp"
#include "results/tuning_facts.hpp"

namespace gpugap {
namespace {

Names host_parts_of(const Run& run) {
  Names parts = run.details.get(facts::energy_parts).value_or(Names());
  std::erase(parts, energy_part::gpu);
  return parts;
}

/// A run on CPUs has none to count.
bool counts_its_gpus(const Run& run) {
  return run.device == Device::cpu || run.details.has(facts::gpu_energy_j) ||
         host_parts_of(run) == Names{energy_part::node};
}

std::string obstacle_in(const Comparison& result) {
  const Run& base = *result.baseline;
  const Run& candidate = *result.candidate;
  for (const Run* run : {&base, &candidate}) {
    if (!(run->details.get(facts::energy_j) > 0.0)) return "none was measured for " + run->id;
    if (!counts_its_gpus(*run)) return "the GPUs of " + run->id + " are not counted";
    if (run->device == Device::cpu && host_parts_of(*run).empty())
      return "the CPUs of " + run->id + " are not counted";
    if (run->details.has(facts::cut_to))
      return "that of " + run->id + " includes its start-up, and its time does not";
  }
  if (host_parts_of(base) != host_parts_of(candidate))
    return "the two measure different components";
  if (!result.ratio || result.matched == false || result.per_step)
    return "the two did different work";
  return "";
}

}  // namespace

void compare_energy(Comparison& result) {
  const auto base_j = result.baseline->details.get(facts::energy_j);
  const auto candidate_j = result.candidate->details.get(facts::energy_j);
  if (!base_j && !candidate_j) return;
  result.why_no_energy_ratio = obstacle_in(result);
  if (result.why_no_energy_ratio.empty()) result.energy_ratio = *candidate_j / *base_j;
}

}  // namespace gpugap
