#include "findings/rule.hpp"

namespace gpugap::overlapping_cores {
namespace {

std::vector<LaunchFinding> look_at_node(const Node& node) {
  const RankSet sharing = node.ranks_on_shared_cores();
  if (sharing.empty() || !node.ranks_on_crowded_cores().empty()) return {};
  return {{.is_problem = false,
           .evidence = name_ranks(sharing) +
                       " have overlapping cores. There are enough for all, but the system may move "
                       "a rank away from its memory, or onto another's core."}};
}

}  // namespace

Rule rule() {
  return {.id = "overlapping_cores",
          .title = "Ranks are not bound to cores of their own",
          .meaning = "The system may move a rank away from its memory, or onto another's core.",
          .remedy = "Bind them: srun --cpu-bind=cores, or mpirun --bind-to core.",
          .detection = "Ranks may run on the same cores, and there are enough for all.",
          .look_at_node = look_at_node};
}

}  // namespace gpugap::overlapping_cores
