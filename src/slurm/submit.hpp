#pragma once

#include "slurm/job_script.hpp"

namespace gpugap {

/// The name by which a job, in any directory, will find a file that it reads when it starts.
std::string name_for_later(const std::string& path);

/// `script` is job_script() of `jobs`.
void submit(const std::vector<BatchJob>& jobs, const std::string& script);

}  // namespace gpugap
