#pragma once

#include <functional>

#include "platform/placement.hpp"
#include "platform/team.hpp"
#include "sensors/energy_meter.hpp"

namespace gpugap {

/// The energy counters of a run's nodes and GPUs. All its functions are collective.
class RunMeter {
 public:
  /// `gpu` is the one that this rank reads, if any, and `own_processes` are the launch's on it.
  RunMeter(Communicator ranks, const Placement& placement, const std::string& gpu,
           int own_processes);

  bool has_counters() const { return has_counters_; }
  /// Around `work`, which returns how many passes it made. The details are on rank 0 only.
  RunDetails energy_in(const std::function<double()>& work);

 private:
  Communicator ranks_;
  EnergyMeter meter_;
  EnergyWindow window_;
  int own_processes_;
  bool has_counters_;
};

}  // namespace gpugap
