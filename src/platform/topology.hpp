#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "platform/placement.hpp"
#include "results/run.hpp"

struct hwloc_topology;

namespace gpugap {

/// This node's cores, and this process's place on them.
class Topology {
 public:
  /// This node, or a synthetic one in hwloc's notation: "pack:2 numa:1 core:4 pu:2".
  explicit Topology(const std::string& synthetic = "");

  /// Where the launcher lets this rank run. Ask before the first bind().
  std::vector<Cpu> offered_cpus() const;
  /// Moves the process there and sets its OpenMP threads. A refusal shows in binding().
  void bind(const std::vector<Cpu>& cpus, int threads) const;
  /// Where the process really is. The GPU is left empty.
  Binding binding() const;
  std::string cpu_model() const;

  /// The hardware threads in a list such as "0-3,8".
  std::vector<Cpu> cpus(const std::string& list) const;
  std::vector<int> numa_nodes_of(const std::vector<Cpu>& cpus) const;
  std::vector<int> sockets_of(const std::vector<Cpu>& cpus) const;
  /// Absent for no such node, or one that spans sockets.
  std::optional<int> socket_of_numa_node(int numa_node) const;
  /// While the result lives, this thread's new pages lie on that node. Null if the system refuses.
  std::shared_ptr<void> place_memory(int numa_node) const;

 private:
  std::shared_ptr<hwloc_topology> topology_;
};

/// Absent where the system does not say, as in most virtual machines.
std::optional<int> numa_node_of_device(const std::string& pci_address,
                                       const std::filesystem::path& root = "/");

}  // namespace gpugap
