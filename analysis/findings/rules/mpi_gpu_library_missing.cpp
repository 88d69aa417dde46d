#include "findings/rule.hpp"

namespace gpugap::mpi_gpu_library_missing {
namespace {

std::vector<LaunchFinding> look_at_launch(const LaunchSurvey& survey) {
  const MpiFacts& mpi = survey.mpi;
  if (!mpi.is_cray() || !mpi.cray_switch || mpi.cray_library) return {};
  return {{.evidence = "MPICH_GPU_SUPPORT_ENABLED is 1, but gpugap lacks Cray's GPU transport "
                       "library, so MPI aborts at start-up."}};
}

}  // namespace

Rule rule() {
  return {.id = "mpi_gpu_library_missing",
          .title = "Cray's GPU transport library is not linked",
          .meaning =
              "With GPU support enabled, Cray MPICH needs the GPU transport library, "
              "libmpi_gtl_cuda, and aborts at start-up without it.",
          .remedy = how_to_link_cray_gpu_library,
          .detection =
              "gpugap doctor finds that MPICH_GPU_SUPPORT_ENABLED is 1, and that the library is "
              "not loaded.",
          .look_at_launch = look_at_launch};
}

}  // namespace gpugap::mpi_gpu_library_missing
