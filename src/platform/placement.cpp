#include "platform/placement.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "platform/topology.hpp"

namespace gpugap {
namespace {

struct Candidate {
  Assignment assignment;
  int turn = 0;  ///< How many ranks came before it on its GPU, or on its node.
};

Index first_core(const RankResources& given) { return given.cpus.empty() ? 0 : given.cpus[0].core; }

/// The core of the GPU's NUMA node that is closest to the rank's own; else its own.
Index core_towards(const RankResources& given, const std::string& gpu) {
  const auto near = given.cores_near.find(gpu);
  if (near == given.cores_near.end()) return first_core(given);
  return std::clamp(first_core(given), near->second.first, near->second.end() - 1);
}

std::vector<Candidate> candidates_for(const std::vector<RankResources>& resources,
                                      const PlacementRequest& wanted) {
  std::vector<int> ranks(resources.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::vector<Candidate> candidates;
  if (!wanted.gpu && wanted.per_gpu == 0) {
    std::map<int, int> load;
    for (const int rank : ranks)
      candidates.push_back(
          {{.rank = rank}, wanted.on_all_nodes ? load[resources[rank].node]++ : 0});
    return candidates;
  }
  // Those with the least choice go first, so that a rank that sees more takes what they cannot.
  std::ranges::stable_sort(ranks, {}, [&](int rank) { return resources[rank].gpus.size(); });
  std::map<std::string, int> load;
  for (const int rank : ranks) {
    const RankResources& given = resources[rank];
    if (given.gpus.empty()) continue;
    const std::string& gpu = *std::ranges::min_element(given.gpus, {}, [&](const std::string& id) {
      return std::pair(load[id], std::abs(core_towards(given, id) - first_core(given)));
    });
    candidates.push_back({{.rank = rank, .gpu = wanted.gpu ? gpu : ""}, load[gpu]++});
  }
  return candidates;
}

std::vector<Assignment> choose_workers(const std::vector<RankResources>& resources,
                                       const PlacementRequest& wanted) {
  std::vector<Candidate> candidates = candidates_for(resources, wanted);
  std::ranges::sort(candidates, {}, [](const Candidate& each) {
    return std::pair(each.turn, each.assignment.rank);
  });
  std::size_t count = candidates.size();
  if (wanted.per_gpu > 0) {
    const auto gpus = std::ranges::count(candidates, 0, &Candidate::turn);
    const bool enough =
        std::ranges::count(candidates, wanted.per_gpu - 1, &Candidate::turn) == gpus;
    count = enough ? gpus * wanted.per_gpu : 0;
  }
  if (wanted.ranks) count = static_cast<std::size_t>(*wanted.ranks) <= count ? *wanted.ranks : 0;

  std::vector<Assignment> workers;
  for (std::size_t i = 0; i < count; ++i) workers.push_back(candidates[i].assignment);
  std::ranges::sort(workers, {}, &Assignment::rank);
  return workers;
}

void share_cores(const std::vector<RankResources>& resources, const std::set<Cpu>& pool,
                 std::vector<Assignment*> workers) {
  std::vector<Cpu> own;
  for (const Assignment* worker : workers)
    own.insert(own.end(), worker->cpus.begin(), worker->cpus.end());
  std::ranges::sort(own);
  if (std::ranges::equal(own, pool)) return;  // The launcher has already distributed them.

  std::vector<std::vector<Cpu>> cores;
  for (const Cpu& cpu : pool) {
    if (cores.empty() || cores.back()[0].core != cpu.core) cores.emplace_back();
    cores.back().push_back(cpu);
  }
  // Each gets cores near its GPU, or else near those that it was given.
  std::ranges::stable_sort(workers, {}, [&](const Assignment* worker) {
    return core_towards(resources[worker->rank], worker->gpu);
  });
  const Index count = std::ssize(workers);
  for (Index i = 0; i < count; ++i) {
    const Range share = count > std::ssize(cores) ? Range{0, std::ssize(cores)}
                                                  : share_of(std::ssize(cores), count, i);
    auto& cpus = workers[i]->cpus;
    cpus.clear();
    for (Index core = share.first; core < share.end(); ++core) {
      cpus.insert(cpus.end(), cores[core].begin(), cores[core].end());
    }
  }
}

}  // namespace

void add_gpu(RankResources& given, const std::string& uuid, std::optional<int> numa_node,
             const Topology& topology) {
  given.gpus.push_back(uuid);
  if (!numa_node) return;
  std::vector<Cpu> near = topology.cpus("0-");
  std::erase_if(near, [&](const Cpu& cpu) {
    return std::ranges::count(topology.numa_nodes_of({cpu}), *numa_node) == 0;
  });
  // In the order of the topology, a NUMA node's cores follow one another.
  if (!near.empty()) given.cores_near[uuid] = {near[0].core, count_cores(near)};
}

const Assignment* Placement::worker(int rank) const {
  const auto found = std::ranges::lower_bound(workers, rank, {}, &Assignment::rank);
  return found != workers.end() && found->rank == rank ? &*found : nullptr;
}

Placement place(const std::vector<RankResources>& resources, const PlacementRequest& wanted) {
  Placement placement{.workers = choose_workers(resources, wanted)};
  if (placement.workers.empty()) return placement;

  std::map<int, std::set<Cpu>> pools;
  for (const RankResources& given : resources)
    pools[given.node].insert(given.cpus.begin(), given.cpus.end());
  std::map<int, std::vector<Assignment*>> by_node;
  std::set<std::string> gpus;
  for (Assignment& worker : placement.workers) {
    worker.cpus = resources[worker.rank].cpus;
    by_node[resources[worker.rank].node].push_back(&worker);
    if (!worker.gpu.empty()) gpus.insert(worker.gpu);
  }

  std::map<int, int> node_cores;
  int fewest = std::numeric_limits<int>::max();
  for (const auto& [node, workers] : by_node) {
    node_cores[node] = count_cores({pools[node].begin(), pools[node].end()});
    const int allotted = resources[workers[0]->rank].allotted;
    if (allotted > 0 && allotted < node_cores[node]) {
      // Nothing says which of the cores are this job's, so the ranks stay as free as they came.
      node_cores[node] = allotted;
    } else {
      share_cores(resources, pools[node], workers);
    }
    fewest = std::min(fewest, node_cores[node] / static_cast<int>(workers.size()));
    for (const Assignment* worker : workers) fewest = std::min(fewest, count_cores(worker->cpus));
  }
  placement.cores_per_rank = std::max(fewest, 1);
  placement.threads = wanted.threads.value_or(placement.cores_per_rank);
  for (const auto& [node, workers] : by_node) {
    int busy = 0;
    for (const Assignment* each : workers)
      busy += std::min(placement.threads, count_cores(each->cpus));
    placement.cores += std::min(busy, node_cores[node]);
  }
  placement.nodes = static_cast<int>(by_node.size());
  placement.gpus = static_cast<int>(gpus.size());
  return placement;
}

}  // namespace gpugap
