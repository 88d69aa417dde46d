#include "findings/rule.hpp"

namespace gpugap::gpu_peers_hidden {
namespace {

std::vector<LaunchFinding> look_at_node(const Node& node) {
  const RankSet cut_off =
      node.ranks_where([](const RankView& rank) { return !rank.hidden_peers.empty(); });
  if (cut_off.empty()) return {};
  return {{.is_problem = node.survey.mpi.takes_device_pointers,
           .evidence = name_ranks(cut_off) +
                       " cannot reach the other ranks' GPUs, so a CUDA-aware MPI may "
                       "abort in cuIpcOpenMemHandle, or copy through the host.",
           .advice = {fmt::format("To share them, {}.", how_to_share_gpus),
                      {setting::flag("--gres-flags", "allow-task-sharing")}}}};
}

}  // namespace

Rule rule() {
  return {.id = "gpu_peers_hidden",
          .title = "Ranks cannot reach each other's GPUs",
          .meaning =
              "Slurm confines each rank to its own GPU, so CUDA IPC between ranks fails. A "
              "CUDA-aware MPI may then abort, or copy through the host.",
          .remedy = "Let the tasks share their GPUs, or request the GPUs per node.",
          .detection =
              "gpugap doctor finds that a rank cannot see, through NVML, the GPUs of the node's "
              "other ranks. It is a problem if MPI is CUDA-aware, and otherwise a note.",
          .look_at_node = look_at_node};
}

}  // namespace gpugap::gpu_peers_hidden
