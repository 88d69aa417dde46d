#pragma once

#include <string>

#include "support/parameters.hpp"

// What a record says of where its job ran. None of it needs MPI.
namespace gpugap {

std::string host_name();

/// Empty if unset.
std::string environment(const char* name);

/// The Slurm job's id, partition, nodes and array index; empty outside one.
Parameters slurm_job();

/// OMP_NUM_THREADS at its outermost level. Absent unless that is a count from 1 to 4096.
std::optional<int> threads_asked_for();

}  // namespace gpugap
