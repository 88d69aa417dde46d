#pragma once

#include <future>

#include "backends/backend.hpp"
#include "cases/run_plan.hpp"
#include "platform/team.hpp"
#include "results/run.hpp"

namespace gpugap {

struct JobOutcome {
  int exit_status = 0;
  Runs runs;               ///< Whole on rank 0 only.
  Names gaps;              ///< What the file still lacks, of what earlier jobs were asked for.
  std::string output;      ///< The file that holds them.
  std::string error;       ///< Why the job was refused or broke off.
  std::string stopped_by;  ///< The signal that ended it early.
};

/// A case is read once, before MPI starts. Its error waits until the ranks can agree on it.
using EarlyPlan = std::shared_future<RunPlan>;
EarlyPlan plan_early(const RunOptions& options);
bool works_in_threads(const EarlyPlan& plan);

/// Collective: runs every variant of a case, and the remedies of its GPU variants, and saves them.
JobOutcome run_job(const RunOptions& options, const EarlyPlan& plan, Team& everyone,
                   GpuProvider& gpus);

}  // namespace gpugap
