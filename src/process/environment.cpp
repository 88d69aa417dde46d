#include "process/environment.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>

#include "support/text.hpp"

namespace gpugap {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Parameters slurm_job() {
  Parameters job;
  for (const char* name : {"SLURM_JOB_ID", "SLURM_JOB_PARTITION", "SLURM_JOB_NODELIST",
                           "SLURM_ARRAY_JOB_ID", "SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT"}) {
    if (const std::string value = environment(name); !value.empty()) job[lower_case(name)] = value;
  }
  return job;
}

std::optional<int> threads_asked_for() {
  const auto count = parse_integer(trim(split(environment("OMP_NUM_THREADS"), ',')[0]));
  return count > 0 && count <= 4096 ? std::optional(static_cast<int>(*count)) : std::nullopt;
}

}  // namespace gpugap
