#include "findings/rule.hpp"

namespace gpugap::overlapping_cores {
namespace {

std::vector<LaunchFinding> look_at_node(const Node& node) {
  const RankSet sharing = node.ranks_on_shared_cores();
  if (sharing.empty() || !node.ranks_on_oversubscribed_cores().empty()) return {};
  return {{.is_problem = false,
           .evidence = name_ranks(sharing) +
                       " have overlapping cores. There are enough for all, but the OS may move a "
                       "rank away from its memory, or onto another's core."}};
}

}  // namespace

Rule rule() {
  return {.id = "overlapping_cores",
          .title = "Ranks are not bound to cores of their own",
          .meaning =
              "Several ranks are allowed to run on the same cores. The OS may move a rank away "
              "from its memory, or onto another rank's core.",
          .remedy = "Bind the ranks: srun --cpu-bind=cores, or mpirun --bind-to core.",
          .detection =
              "gpugap doctor finds that the ranks' CPU masks overlap, although there are enough "
              "cores for all threads.",
          .look_at_node = look_at_node};
}

}  // namespace gpugap::overlapping_cores
