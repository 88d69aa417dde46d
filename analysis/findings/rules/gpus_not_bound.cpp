#include "findings/rule.hpp"

namespace gpugap::gpus_not_bound {
namespace {

std::vector<LaunchFinding> look_at_node(const Node& node) {
  const RankSet choosing =
      node.ranks_where([](const RankView& rank) { return rank.gpus.size() > 1; });
  if (choosing.size() < 2) return {};
  return {{.is_problem = false,
           .evidence = name_ranks(choosing) +
                       " each see several GPUs. A program that does not select "
                       "a GPU by local rank puts all ranks on the first GPU.",
           .advice = {"For such a program, use srun {}." + binding_caveat(),
                      {setting::flag("--gpus-per-task", std::int64_t{1})}}}};
}

}  // namespace

Rule rule() {
  return {
      .id = "gpus_not_bound",
      .title = "Each rank sees several GPUs",
      .meaning =
          "No rank is bound to one GPU. A program that does not select a GPU by its local rank "
          "puts all ranks on the first GPU, and leaves the others idle.",
      .remedy = "For such a program, make only one GPU visible to each rank.",
      .detection = "gpugap doctor finds several ranks on a node that each see more than one GPU.",
      .look_at_node = look_at_node};
}

}  // namespace gpugap::gpus_not_bound
