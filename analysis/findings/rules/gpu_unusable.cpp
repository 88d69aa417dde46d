#include "findings/rule.hpp"

namespace gpugap::gpu_unusable {
namespace {

std::vector<LaunchFinding> look_at_node(const Node& node) {
  std::vector<LaunchFinding> found;
  const RankSet allotted =
      node.ranks_where([](const RankView& rank) { return rank.gpus_allotted; });
  if (node.gpus_present() == 0 && !allotted.empty()) {
    found.push_back({.evidence = fmt::format("GPUs are allocated here, but none can be used: {}.",
                                             node.ranks.at(*allotted.begin())->why_no_gpu)});
  }
  for (const auto& [uuid, link] : node.links()) {
    if (link.error.empty()) continue;
    found.push_back({.evidence = fmt::format("The GPU {} cannot be used: {}.", uuid, link.error),
                     .advice = "See whether nvidia-smi shows another process on it."});
  }
  return found;
}

}  // namespace

Rule rule() {
  return {.id = "gpu_unusable",
          .title = "A GPU cannot be used",
          .meaning =
              "The job was given a GPU that it cannot use: the driver is missing or too old, the "
              "GPU has failed, or another process holds it.",
          .remedy =
              "If nvidia-smi fails there too, tell your site's support, and avoid the node with "
              "sbatch --exclude.",
          .detection =
              "gpugap doctor finds that the launcher allocated GPUs but none is visible, or that a "
              "copy to a GPU fails.",
          .look_at_node = look_at_node};
}

}  // namespace gpugap::gpu_unusable
