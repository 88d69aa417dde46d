#pragma once

#include "support/parameters.hpp"

// A CUDA-aware MPI copies between the GPUs of a node by CUDA IPC. That aborts the job where a
// cgroup hides one rank's GPU from another, as Slurm's GPU binding does at many sites.
namespace gpugap {

/// Those of its node's GPUs that this process cannot reach. It reaches those that it `sees`, and
/// those that only CUDA_VISIBLE_DEVICES hides. None if MPI has been told not to use CUDA IPC.
Names gpus_out_of_reach(const Names& on_node, const Names& sees);

}  // namespace gpugap
