#include "findings/rule.hpp"

namespace gpugap::gpu_unused {

Rule rule() {
  return {.id = "gpu_unused",
          .title = "The job holds GPUs that it does not use",
          .meaning =
              "GPUs were allocated, but the program was built without GPU support, was not told to "
              "use it, or did not find the GPUs.",
          .remedy =
              "Load the program's GPU build and turn its GPU options on, or run the job on CPU "
              "nodes.",
          .detection =
              "In gpugap survey, Slurm's accounting shows that GPUs were allocated, but the log "
              "shows a CPU run, or Slurm recorded no GPU utilisation and no GPU memory use."};
}

}  // namespace gpugap::gpu_unused
