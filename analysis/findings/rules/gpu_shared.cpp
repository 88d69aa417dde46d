#include "findings/rule.hpp"

namespace gpugap::gpu_shared {
namespace {

std::vector<LaunchFinding> look_at_node(const Node& node) {
  const std::string sharing = node.gpu_sharing();
  if (sharing.empty() || node.gpus_idle() > 0) return {};
  return {{.is_problem = false, .evidence = sharing + ", and take turns on it unless MPS runs."}};
}

}  // namespace

Rule rule() {
  return {
      .id = "gpu_shared",
      .title = "Ranks share a GPU",
      .meaning = "They take turns on it unless MPS runs. Some programs are meant to run so.",
      .remedy = "Use one rank for each GPU, or MPS, if your program runs there on all its ranks.",
      .detection = "A node has more ranks than GPUs, and all its GPUs are taken.",
      .look_at_node = look_at_node};
}

}  // namespace gpugap::gpu_shared
