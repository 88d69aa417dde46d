#pragma once

#include "driver/launch.hpp"
#include "driver/progress.hpp"

namespace gpugap {

/// Collective over the launch: set-up, warm-up, samples, breakdown and check of one placed run.
/// `run` brings the names. Every rank gets back the status, the parameters, the samples and the
/// result; rank 0 also gets the rest. A failure is returned as a failed run.
Run measure(Launch& launch, const WorkloadSpec& spec, const PlacedRun& placed, Run run,
            const Progress& progress);

}  // namespace gpugap
