#pragma once

#include "sensors/nvml.hpp"
#include "workloads/common/workload.hpp"

// What the hardware can do, measured beside a run.
namespace gpugap {

/// The best of a few timings, after one that warms up.
double best_seconds(Backend& device, const std::function<void()>& work);

/// An idle GPU may use fewer lanes than it can, so a narrow link is read again under traffic. All
/// zeros if it is not known.
nvml::Link link_when_awake(Backend& gpu, const std::string& uuid);

using Figures = std::vector<double>;
/// Collective. Remembers the figures for the later runs of the same placement.
Figures measure_once(const Context& context, const std::string& what,
                     const std::function<Figures()>& measure);

/// Collective. Bytes read and written a second in a large copy, over all ranks.
double copy_limit(const Context& context);

/// The least that a pass must do, over all ranks.
struct Demand {
  double operations = 0, bytes_read = 0, bytes_written = 0;
};

/// Collective. Adds the demand, and the rates that these ranks reach on a large GEMM, a
/// copy, a plain write, and stream's triad and dot.
void record_limits(const Context& context, const Demand& demand, Precision precision,
                   RunDetails& details);

}  // namespace gpugap
