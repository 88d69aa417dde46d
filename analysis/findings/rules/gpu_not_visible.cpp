#include "findings/rule.hpp"

namespace gpugap::gpu_not_visible {
namespace {

std::vector<LaunchFinding> look_at_node(const Node& node) {
  const RankSet blind = node.ranks_where([](const RankView& rank) { return rank.gpus.empty(); });
  if (blind.empty() || node.gpus_present() == 0) return {};
  return {{.evidence = fmt::format("{} can see no GPU, though the node has {}.", name_ranks(blind),
                                   node.gpus_present())}};
}

}  // namespace

Rule rule() {
  return {.id = "gpu_not_visible",
          .title = "A rank sees no GPU",
          .meaning =
              "The node has GPUs, but a rank cannot see any of them. The program will fail, or "
              "silently run on the CPU.",
          .remedy =
              "Request GPUs for the job step (srun --gpus-per-node=N or --gres=gpu:N), and check "
              "CUDA_VISIBLE_DEVICES.",
          .detection =
              "gpugap doctor finds a rank with no visible GPU, while NVML or another rank sees one "
              "on that node.",
          .look_at_node = look_at_node};
}

}  // namespace gpugap::gpu_not_visible
