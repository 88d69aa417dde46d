#include "findings/rule.hpp"

namespace gpugap::gpu_shared {
namespace {

std::vector<LaunchFinding> look_at_node(const Node& node) {
  const std::string sharing = node.gpu_sharing();
  if (sharing.empty() || node.gpus_idle() > 0) return {};
  return {
      {.is_problem = false, .evidence = sharing + ", and time-slice it unless MPS is running."}};
}

}  // namespace

Rule rule() {
  return {.id = "gpu_shared",
          .title = "Ranks share a GPU",
          .meaning =
              "Several ranks use the same GPU, and time-slice it unless NVIDIA MPS is running. "
              "Some programs are designed to run this way.",
          .remedy = "If all ranks of your program use the GPU, run one rank per GPU, or start MPS.",
          .detection =
              "gpugap doctor finds a node with more ranks than GPUs, and all of its GPUs in use.",
          .look_at_node = look_at_node};
}

}  // namespace gpugap::gpu_shared
