#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "support/cpus.hpp"
#include "support/text.hpp"

// What the doctor sees of a launch. The rules see only this, so a test can describe any machine.
namespace gpugap {

inline constexpr const char* how_to_share_gpus =
    "add srun --gres-flags=allow-task-sharing (Slurm 23.11.4 or later), or ask for the GPUs with "
    "--gpus-per-node and no binding";

struct GpuView {
  std::string uuid, name;
  int numa_node = -1;  ///< -1 if it is not known.
  int socket = -1;
};

struct RankView {
  std::string host;
  int node = 0;
  int threads = 1;
  std::vector<Cpu> cpus;
  std::vector<int> numa_nodes, sockets;
  std::vector<GpuView> gpus;   ///< All that it sees.
  int gpus_in_node = 0;        ///< Seen by any rank or not. 0 if that is not known.
  bool gpus_allotted = false;  ///< The launcher gave it some, whether they work or not.
  std::string why_no_gpu;
  std::vector<std::string> hidden_peers;  ///< Other ranks' GPUs that CUDA IPC cannot reach.
  std::string gpu;                        ///< The one that it takes. Set by choose_gpus().

  const GpuView* own_gpu() const {
    for (const GpuView& each : gpus) {
      if (each.uuid == gpu) return &each;
    }
    return nullptr;
  }
};

struct MpiFacts {
  std::string library;
  bool takes_device_pointers = false;
  bool cray_switch = false;   ///< MPICH_GPU_SUPPORT_ENABLED=1.
  bool cray_library = false;  ///< libmpi_gtl_cuda is loaded.

  bool is_cray() const { return contains(lower_case(library), "cray"); }
};

/// The link of a GPU that some rank takes. Rates are in bytes a second. 0 is not known.
struct LinkCheck {
  int generation = 0, lanes = 0, most_lanes = 0;
  double limit = 0;
  double to_device = 0, to_host = 0;  ///< Of pinned copies.
  std::string error;
};

/// A node's best times for swapping a message with another node, through MPI from host memory.
struct NetworkCheck {
  static constexpr std::int64_t small_bytes = 8, large_bytes = 4 << 20;
  double small_s = 0, large_s = 0;

  double bytes_per_second() const { return large_bytes / large_s; }  ///< Each way.
};

struct LaunchSurvey {
  MpiFacts mpi;
  std::string cpu_model;
  std::string why_no_gpu;  ///< Rank 0's.
  bool has_nvml = false;
  std::vector<RankView> ranks;
  std::map<std::string, LinkCheck> links;  ///< By UUID.
  std::map<int, NetworkCheck> network;     ///< By node, which is its first rank. Empty on one node.

  const RankView& first_user_of(const std::string& uuid) const {
    return *std::ranges::find(ranks, uuid, &RankView::gpu);
  }
};

}  // namespace gpugap
