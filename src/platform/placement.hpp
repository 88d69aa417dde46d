#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/cpus.hpp"
#include "support/partition.hpp"

namespace gpugap {

/// What the launcher gave one rank.
struct RankResources {
  int node = 0;
  std::vector<Cpu> cpus;
  std::vector<std::string> gpus;  ///< UUIDs, since each rank may number the GPUs its own way.
  int allotted = 0;  ///< The CPUs that the job may use on the node, of those offered. 0 is all.
  std::map<std::string, Range> cores_near;  ///< Those of a GPU's NUMA node, where it is known.
};

class Topology;

/// Adds a GPU that the rank sees, with the cores near it if its NUMA node is known.
void add_gpu(RankResources& given, const std::string& uuid, std::optional<int> numa_node,
             const Topology& topology);

struct PlacementRequest {
  bool gpu = false;
  int per_gpu = 0;           ///< Ranks on each GPU, if that is how they are counted.
  std::optional<int> ranks;  ///< All, if absent.
  std::optional<int> threads;
  bool on_all_nodes = false;  ///< Fewer CPU ranks than there are otherwise fill the first nodes.
};

struct Assignment {
  int rank = 0;  ///< In the launch.
  std::vector<Cpu> cpus;
  std::string gpu;
};

struct Placement {
  std::vector<Assignment> workers;  ///< By rank. Empty if the request cannot be met.
  int threads = 1;
  int cores_per_rank = 1;  ///< The minimum over the workers.
  int nodes = 0;
  int cores = 0;  ///< That the threads can keep busy.
  int gpus = 0;

  const Assignment* worker(int rank) const;
};

/// Chooses the ranks that work, spreads them over the nearest idle GPUs, and distributes among them
/// the cores of all ranks on their node, idle ranks included.
Placement place(const std::vector<RankResources>& resources, const PlacementRequest& wanted);

}  // namespace gpugap
