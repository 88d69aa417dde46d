#include "platform/peer_access.hpp"

#include <algorithm>
#include <set>

#include "platform/mpi_session.hpp"
#include "process/environment.hpp"
#include "sensors/nvml.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

bool mpi_avoids_cuda_ipc() {
  if (contains(lower_case(mpi_library()), "cray"))
    return environment("MPICH_GPU_IPC_ENABLED") == "0";
  return environment("OMPI_MCA_btl_smcuda_use_cuda_ipc") == "0";
}

}  // namespace

Names gpus_out_of_reach(const Names& on_node, const Names& sees) {
  Names hidden;
  if (mpi_avoids_cuda_ipc()) return hidden;
  for (const std::string& uuid : std::set(on_node.begin(), on_node.end())) {
    // NVML obeys the cgroup, and ignores that variable.
    if (std::ranges::count(sees, uuid) == 0 && !nvml::Device::find(uuid)) hidden.push_back(uuid);
  }
  return hidden;
}

}  // namespace gpugap
