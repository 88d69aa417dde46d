#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "backends/cpu/backend.hpp"
#include "cases/spec.hpp"
#include "platform/team.hpp"
#include "platform/topology.hpp"
#include "sensors/nvml.hpp"

namespace gpugap {

/// Where a run will go, or why it cannot.
struct PlacedRun {
  Parameters parameters;  ///< With ranks, threads and exchange resolved, unless it is skipped.
  Placement placement;
  std::string skipped;                 ///< This machine lacks something.
  std::optional<Objection> objection;  ///< The launch and the case contradict each other.
};

/// The ranks, cores and GPUs that the job was given. Every rank knows them all, and so reaches the
/// same placements without talking.
class Launch {
 public:
  /// Collective. GPUs are only looked for if a provider is given.
  Launch(Team& everyone, GpuProvider* gpus);

  PlacedRun place_run(const WorkloadSpec& spec, const Parameters& parameters) const;
  Headroom headroom(const WorkloadSpec& spec, const PlacedRun& placed) const;

  Team& everyone() { return everyone_; }
  const Topology& topology() const { return topology_; }
  /// The assignment must be this rank's, and have a GPU.
  const Gpu& own_gpu(const Assignment& assignment) const;
  int node_of(int rank) const { return resources_[rank].node; }

  /// Binds this rank, and returns where it then is.
  Binding bind(const Assignment& assignment, int threads) const;
  Backend& host() { return host_; }
  /// The host, if the assignment has no GPU.
  Backend& device(const Assignment& assignment);
  /// The assignment must have a GPU.
  const nvml::Link& link(const Assignment& assignment);
  /// On every rank, ahead of each run. A rank keeps its GPU open from its first run on.
  void note_gpu_users(const Placement& placement);
  int processes_on(const std::string& gpu) const {
    return static_cast<int>(gpu_users_.at(gpu).size());
  }
  /// What the record says of the machine.
  RunDetails machine() const;

 private:
  PlacementRequest request_for(const Parameters& parameters) const;
  bool hides_peers(const Placement& placement) const {
    return peers_hidden_ && placement.gpus > placement.nodes;
  }
  std::string fastest_exchange(const WorkloadSpec& spec, const PlacedRun& placed) const;
  /// Why the transport cannot be used, worded to follow KEY = "VALUE". Empty if it can.
  std::string obstacle_to(const std::string& transport, const Placement& placement) const;
  /// Settles `key`, which is "exchange" or "transport", and skips the run if its value cannot work.
  void resolve_transport(const WorkloadSpec& spec, PlacedRun& placed, const std::string& key) const;

  Team& everyone_;
  GpuProvider* provider_;
  Topology topology_;
  std::vector<Gpu> own_gpus_;
  std::vector<RankResources> resources_;
  Names nccl_hosts_;  ///< By rank. NCCL lets ranks share a GPU if it takes them for two hosts.
  std::map<std::string, std::set<int>> gpu_users_;
  std::string why_no_gpu_;
  std::optional<int> default_threads_;
  bool cuda_aware_ = false;
  bool peers_hidden_ = false;  ///< Some rank cannot reach a GPU of its node.
  std::optional<nvml::Link> link_;
  CpuBackend host_;
  std::unique_ptr<Backend> gpu_;
};

}  // namespace gpugap
