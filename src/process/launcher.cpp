#include "process/launcher.hpp"

#include <algorithm>
#include <filesystem>

#include "process/launched_as.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

std::int64_t number_in(const char* variable, std::int64_t otherwise) {
  return parse_integer(environment(variable)).value_or(otherwise);
}

bool is_set(const char* variable) { return !environment(variable).empty(); }

}  // namespace

Launcher launcher() {
  // Under mpirun, Slurm's variables describe mpirun's daemons, so they come last.
  if (under_mpirun()) {
    const auto [rank, ranks] = launched_as();
    return {"mpirun", rank, ranks};
  }
  if (is_set("SLURM_STEP_NUM_TASKS") && !typed_in_a_slurm_shell())
    return {"srun", number_in("SLURM_PROCID", 0), number_in("SLURM_STEP_NUM_TASKS", 1)};
  return {};
}

int allotted_cpus() {
  std::int64_t cpus = number_in("SLURM_CPUS_ON_NODE", 0);
  if (cpus > 0 && launcher().name == "mpirun") {
    // mpirun spreads over the whole job, though its daemons' step may have less. As in "64(x2),32".
    const std::string list = environment("SLURM_JOB_CPUS_PER_NODE");
    for (const std::string_view nodes : split(list, ','))
      cpus = std::max(cpus, parse_integer(split(nodes, '(')[0]).value_or(0));
  }
  return static_cast<int>(std::clamp<std::int64_t>(cpus, 0, 1 << 20));
}

bool mps_is_on() {
  const std::string folder = environment("CUDA_MPS_PIPE_DIRECTORY");
  std::error_code ignored;
  return std::filesystem::exists((folder.empty() ? "/tmp/nvidia-mps" : folder) + "/control",
                                 ignored);
}

}  // namespace gpugap
