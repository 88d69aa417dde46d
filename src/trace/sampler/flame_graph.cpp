#include "sampler/flame_graph.hpp"

namespace gpugap::sampler {

void FlameGraph::add(const std::vector<std::string_view>& path, double seconds) {
  constexpr std::size_t most_nodes = 1 << 14;
  std::size_t at = 0;
  nodes_[at].seconds += seconds;
  for (const std::string_view name : path) {
    if (const auto known = nodes_[at].callees.find(name); known != nodes_[at].callees.end()) {
      at = known->second;
    } else {
      if (nodes_.size() == most_nodes) return;
      nodes_[at].callees.emplace(name, nodes_.size());
      at = nodes_.size();
      nodes_.emplace_back();
    }
    nodes_[at].seconds += seconds;
  }
}

void FlameGraph::list(const Node& node, double depth, std::vector<CallPath>& paths) const {
  constexpr double least_share = 0.004;
  constexpr double deepest = 32;
  for (const auto& [name, index] : node.callees) {
    if (depth == deepest || nodes_[index].seconds < least_share * nodes_[0].seconds) continue;
    paths.push_back({name, depth, nodes_[index].seconds});
    list(nodes_[index], depth + 1, paths);
  }
}

std::vector<CallPath> FlameGraph::paths() const {
  std::vector<CallPath> paths;
  list(nodes_[0], 0, paths);
  return paths;
}

}  // namespace gpugap::sampler
