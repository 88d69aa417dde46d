#pragma once

#include "profile/routines.hpp"

namespace gpugap::profile {

/// False for a program that only makes sure that it could use the GPU.
bool gives_gpu_work(const Rank& rank);

/// How busy a rank kept its GPU, and what its host did meanwhile. It says nothing of a rank that
/// was not sampled, or whose launches were not all seen.
class GpuUse {
 public:
  explicit GpuUse(const Rank& rank);

  void describe(RunDetails& details) const;
  void add_idle_time(RoutineDetails& details, const SampledTime& time) const;
  /// The samples' time in the recorder's own code, without what the GPU's work hid.
  double tracer_s() const { return tracer_s_; }

 private:
  bool known_ = false;
  double busy_s_ = 0;
  double error_s_ = 0;
  double startup_s_ = 0;
  double idle_s_ = 0;
  double tracer_s_ = 0;
  // What the samples' seconds count for, so that they add up to the idle time.
  double sure_weight_ = 0;
  double unsure_weight_ = 0;
};

}  // namespace gpugap::profile
