#include "findings/rule.hpp"

namespace gpugap::mpi_not_cuda_aware {
namespace {

std::vector<LaunchFinding> look_at_launch(const LaunchSurvey& survey) {
  const MpiFacts& mpi = survey.mpi;
  if (survey.links.empty() || (mpi.is_cray() ? mpi.cray_switch : mpi.takes_device_pointers))
    return {};
  LaunchFinding finding{.is_problem = false,
                        .evidence =
                            "As launched, MPI does not accept device pointers, so data between "
                            "GPUs must pass through the host."};
  if (mpi.is_cray()) {
    finding.advice.add("Set {}.", {setting::variable("MPICH_GPU_SUPPORT_ENABLED", "1")});
    if (!mpi.cray_library) finding.advice.add(how_to_link_cray_gpu_library);
  }
  return {finding};
}

}  // namespace

Rule rule() {
  return {.id = "mpi_not_cuda_aware",
          .title = "MPI is not CUDA-aware",
          .meaning =
              "The MPI library does not accept device pointers, so data between GPUs must be "
              "staged through host memory.",
          .remedy = "Load a CUDA-aware MPI, and build against it.",
          .detection =
              "In gpugap doctor, the ranks have GPUs, and the MPI library reports no CUDA support "
              "or, with Cray MPICH, MPICH_GPU_SUPPORT_ENABLED is not 1.",
          .look_at_launch = look_at_launch};
}

}  // namespace gpugap::mpi_not_cuda_aware
