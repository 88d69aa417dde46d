#pragma once

#include <map>

#include "results/overview.hpp"

namespace gpugap::sampler {

class FlameGraph {
 public:
  /// `path` starts with the outermost function. Past a limit, new paths count for their callers.
  void add(const std::vector<std::string_view>& path, double seconds);
  /// Without the boxes that are too narrow to see.
  std::vector<CallPath> paths() const;

 private:
  struct Node {
    double seconds = 0;
    std::map<std::string, std::size_t, std::less<>> callees;
  };

  void list(const Node& node, double depth, std::vector<CallPath>& paths) const;

  std::vector<Node> nodes_{1};
};

}  // namespace gpugap::sampler
