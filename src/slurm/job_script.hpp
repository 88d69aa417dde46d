#pragma once

#include <string>
#include <vector>

#include "cases/run_options.hpp"
#include "cases/site.hpp"

namespace gpugap {

/// One Slurm job that runs a case, or one side of it.
struct BatchJob {
  RunOptions run;
  std::string account;
  NodeType type;  ///< `gpus_per_node` is what the job asks for.
  std::int64_t nodes = 1;
  std::optional<std::int64_t> ranks_per_node;  ///< If absent, they fill the cores.
  std::optional<std::int64_t> threads;
  std::int64_t minutes = 0;
  bool mps = false;
  bool shared = false;  ///< It takes only the cores and GPUs that it asks for.
  Names sbatch;         ///< From the command line, so they override all else.
};

/// Lines of shell that load what the site asks for, and then jobscripts/common.sh.
std::string site_script(const NodeType& type);

/// For sbatch. Of several jobs, a script that submits them all and a comparison after them.
std::string job_script(const std::vector<BatchJob>& jobs, const std::string& site);

/// The shell command that submits such a script from its standard input.
std::string submit_command(const std::vector<BatchJob>& jobs);

}  // namespace gpugap
