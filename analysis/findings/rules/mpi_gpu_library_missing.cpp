#include "findings/rule.hpp"

namespace gpugap::mpi_gpu_library_missing {
namespace {

std::vector<LaunchFinding> look_at_launch(const LaunchSurvey& survey) {
  const MpiFacts& mpi = survey.mpi;
  if (!mpi.is_cray() || !mpi.cray_switch || mpi.cray_library) return {};
  return {{.evidence = "MPICH_GPU_SUPPORT_ENABLED is 1, but gpugap lacks Cray's GPU transport "
                       "library, so MPI aborts at its start."}};
}

}  // namespace

Rule rule() {
  return {
      .id = "mpi_gpu_library_missing",
      .title = "Cray's GPU transport library is not linked",
      .meaning =
          "With its GPU support turned on, Cray MPICH aborts at its start without that library.",
      .remedy = how_to_link_cray_gpu_library,
      .detection = "MPICH_GPU_SUPPORT_ENABLED is 1, and the library is not loaded.",
      .look_at_launch = look_at_launch};
}

}  // namespace gpugap::mpi_gpu_library_missing
