#pragma once

#include "backends/backend.hpp"

namespace gpugap {

/// `gpugap run` on one rank, from its arguments to its exit status.
int driver_main(int argc, char** argv, GpuProvider& gpus);

}  // namespace gpugap
