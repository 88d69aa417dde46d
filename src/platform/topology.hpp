#pragma once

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
  Topology();

  /// Where the launcher lets this rank run. Ask before the first bind().
  std::vector<Cpu> offered_cpus() const;
  /// Moves the process there and sets its OpenMP threads. A refusal shows in seat().
  void bind(const std::vector<Cpu>& cpus, int threads) const;
  /// Where the process really is. The GPU is left empty.
  Seat seat() const;
  std::string cpu_model() const;

 private:
  std::shared_ptr<hwloc_topology> topology_;
};

}  // namespace gpugap
