#pragma once

#include "backends/backend.hpp"

namespace gpugap {

/// Loads the CUDA module on first use, so that CPU nodes need no CUDA library.
GpuProvider& cuda_module();

}  // namespace gpugap

/// The module's entry point.
extern "C" gpugap::GpuProvider* gpugap_gpu_provider();
