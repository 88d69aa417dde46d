#include "platform/survey.hpp"

namespace gpugap {

void locate(RankView& rank, const Topology& topology) {
  rank.numa_nodes = topology.numa_nodes_of(rank.cpus);
  rank.sockets = topology.sockets_of(rank.cpus);
  for (GpuView& gpu : rank.gpus)
    gpu.socket = topology.socket_of_numa_node(gpu.numa_node).value_or(-1);
}

void choose_gpus(std::vector<RankView>& ranks) {
  std::vector<RankResources> resources;
  for (const RankView& rank : ranks) {
    RankResources& given =
        resources.emplace_back(RankResources{.node = rank.node, .cpus = rank.cpus});
    for (const GpuView& gpu : rank.gpus) given.gpus.push_back(gpu.uuid);
  }
  for (const Assignment& worker : place(resources, {.gpu = true}).workers)
    ranks[worker.rank].gpu = worker.gpu;
}

}  // namespace gpugap
