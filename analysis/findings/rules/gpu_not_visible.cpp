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
          .meaning = "The program will fail, or run on the CPU without saying so.",
          .remedy =
              "Ask for GPUs in the step (srun --gpus-per-node=N or --gres=gpu:N), and check "
              "CUDA_VISIBLE_DEVICES.",
          .detection = "NVML or another rank sees a GPU on that node.",
          .look_at_node = look_at_node};
}

}  // namespace gpugap::gpu_not_visible
