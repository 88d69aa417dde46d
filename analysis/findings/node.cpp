#include "findings/node.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpugap {
namespace {

struct CoreUse {
  double threads = 0;
  RankSet ranks;
};

RankSet ranks_on_cores(const Node& node, bool (*qualifies)(const CoreUse&)) {
  std::map<int, CoreUse> uses;
  for (const auto& [rank, view] : node.ranks) {
    std::set<int> cores;
    for (const Cpu& cpu : view->cpus) cores.insert(cpu.core);
    for (const int core : cores) {
      uses[core].threads += view->threads / static_cast<double>(cores.size());
      uses[core].ranks.insert(rank);
    }
  }
  RankSet found;
  for (const auto& [core, use] : uses) {
    if (qualifies(use)) found.insert(use.ranks.begin(), use.ranks.end());
  }
  return found;
}

}  // namespace

RankSet Node::ranks_where(bool (*holds)(const RankView&)) const {
  RankSet found;
  for (const auto& [rank, view] : ranks) {
    if (holds(*view)) found.insert(rank);
  }
  return found;
}

RankSet Node::ranks_on_oversubscribed_cores() const {
  constexpr double rounding = 1e-3;
  return ranks_on_cores(*this, [](const CoreUse& use) { return use.threads > 1 + rounding; });
}

RankSet Node::ranks_on_shared_cores() const {
  return ranks_on_cores(*this, [](const CoreUse& use) { return use.ranks.size() > 1; });
}

std::map<std::string, RankSet> Node::gpu_users() const {
  std::map<std::string, RankSet> users;
  for (const auto& [rank, view] : ranks) {
    if (!view->gpus.empty()) users[view->gpu].insert(rank);
  }
  return users;
}

std::map<std::string, LinkCheck> Node::links() const {
  std::map<std::string, LinkCheck> own;
  for (const auto& [rank, view] : ranks) {
    if (const auto link = survey.links.find(view->gpu); link != survey.links.end())
      own.insert(*link);
  }
  return own;
}

std::int64_t Node::gpus_present() const {
  std::set<std::string> seen;
  for (const auto& [rank, view] : ranks) {
    for (const GpuView& gpu : view->gpus) seen.insert(gpu.uuid);
  }
  return std::max<std::int64_t>(first().gpus_in_node, std::ssize(seen));
}

std::string Node::gpu_sharing() const {
  const auto users = gpu_users();
  const auto busiest =
      std::ranges::max_element(users, {}, [](const auto& gpu) { return gpu.second.size(); });
  if (busiest == users.end() || busiest->second.size() == 1) return "";
  return fmt::format("{} share the GPU {}", name_ranks(busiest->second), busiest->first);
}

std::vector<Node> nodes_of(const LaunchSurvey& survey) {
  std::map<int, std::map<int, const RankView*>> ranks_by_node;
  for (int rank = 0; rank < std::ssize(survey.ranks); ++rank)
    ranks_by_node[survey.ranks[rank].node][rank] = &survey.ranks[rank];
  std::vector<Node> nodes;
  for (auto& [id, ranks] : ranks_by_node) nodes.push_back({survey, std::move(ranks)});
  return nodes;
}

std::string name_ranks(const RankSet& ranks) {
  return (ranks.size() == 1 ? "Rank " : "Ranks ") + list_ranges({ranks.begin(), ranks.end()});
}

std::string binding_caveat() {
  return fmt::format(" If the program passes device pointers to MPI, {}.", how_to_share_gpus);
}

}  // namespace gpugap
