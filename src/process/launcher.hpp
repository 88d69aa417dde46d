#pragma once

#include <string>

#include "process/environment.hpp"

// What srun, mpirun and Slurm say through the environment.
namespace gpugap {

/// How this process was started, as far as can be told without MPI.
struct Launcher {
  std::string name;  ///< "srun", "mpirun", or empty for neither.
  std::int64_t rank = 0;
  std::int64_t size = 1;
};

Launcher launcher();

/// How many CPUs Slurm gave the ranks on this node, whether or not it confines them. 0 if unknown.
int allotted_cpus();

/// Whether an MPS control daemon's pipe is where CUDA will look for it.
bool mps_is_on();

}  // namespace gpugap
