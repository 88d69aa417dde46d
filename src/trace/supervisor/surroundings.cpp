#include "supervisor/surroundings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "process/allocation.hpp"
#include "process/environment.hpp"
#include "process/preloading.hpp"
#include "spool/layout.hpp"
#include "support/cpus.hpp"
#include "support/text.hpp"

namespace gpugap::trace {
namespace {

std::string allowed_cpus() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "Cpus_allowed_list:" && status >> word) return word;
  }
  return "";
}

}  // namespace

std::string arrange_preload(const std::string& region_address) {
  const std::string library = preload_library("libgpugap_trace.so");
  setenv(spool::variable, region_address.c_str(), 1);

  std::string unseen;
  const auto offer = [&](const char* name, const char* older_name, const char* what) {
    for (const char* each : {name, older_name}) {
      if (environment(each).empty() || environment(each) == library) continue;
      unseen += fmt::format("{}: {} is set to another tool.\n", what, each);
      return;
    }
    setenv(name, library.c_str(), 1);
  };
  offer("CUDA_INJECTION64_PATH", "", "Kernels and copies");
  offer("NVTX_INJECTION64_PATH", "", "NVTX ranges");
  offer("KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY", "Kokkos's kernels and regions");
  return unseen;
}

std::string launch_name(const LaunchedAs& rank) {
  std::string name = fmt::format("{}-{}", host_name(), getpid());
  if (rank.ranks > 1) {
    name = fmt::format("of{}", rank.ranks);
    // Under mpirun, only the ranks on other nodes than its own are in a Slurm step.
    const bool srun =
        !under_mpirun() && environment("SLURM_STEP_NUM_TASKS") == std::to_string(rank.ranks);
    for (const char* part :
         {"SLURM_JOB_ID", srun ? "SLURM_STEP_ID" : "PMIX_NAMESPACE", "TORCHELASTIC_RUN_ID"}) {
      if (!environment(part).empty()) name += "-" + environment(part);
    }
  }
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return name;
}

std::map<std::string, std::string> describe_binding() {
  const std::string cpus = allowed_cpus();
  std::set<std::int64_t> cores;
  for (const std::int64_t cpu : parse_cpu_list(cpus)) cores.insert(first_sibling_of(cpu));
  return {{"host", host_name()},
          {"cpus", cpus},
          {"cores", fmt::format("{}", fmt::join(cores, ","))},
          {"threads", std::to_string(threads_asked_for().value_or(0))}};
}

}  // namespace gpugap::trace
