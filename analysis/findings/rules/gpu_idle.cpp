#include "findings/rule.hpp"

namespace gpugap::gpu_idle {
namespace {

std::vector<LaunchFinding> look_at_node(const Node& node) {
  if (node.gpu_users().empty() || node.gpus_idle() == 0 || !node.gpu_sharing().empty()) return {};
  return {{.is_problem = false,
           .evidence = fmt::format("No rank uses {} of the node's {} GPUs.", node.gpus_idle(),
                                   node.gpus_present())}};
}

}  // namespace

Rule rule() {
  return {.id = "gpu_idle",
          .title = "A GPU has no rank",
          .meaning = "The job may pay for GPUs that it does not use.",
          .remedy = "If they are this job's, start a rank for each.",
          .detection = "A node has more GPUs than its ranks take.",
          .look_at_node = look_at_node};
}

}  // namespace gpugap::gpu_idle
