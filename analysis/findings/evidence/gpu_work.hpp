#pragma once

#include "findings/rule.hpp"

// The kernels and library calls of a trace.
namespace gpugap {

inline constexpr Limit costly_call_s{
    20e-6, Unit::seconds, "minimum GPU time per call for the work to outweigh the launch"};
inline constexpr Limit poor_fill{
    0.25, Unit::share,
    "a kernel underfills the GPU below this share of the threads needed to keep it busy (a quarter "
    "of full occupancy, or all that fit)"};

bool computes_on_gpu(const Routine& routine);
inline bool is_kernel(const Routine& routine) {
  return computes_on_gpu(routine) && routine.kind == Kind::other;
}
/// 0 if it is not known.
double gpu_s_per_call(const Routine& routine);
/// Work on the GPU that outweighs its launch.
bool is_costly(const Routine& call);
/// With what other streams run meanwhile. 1 if it is not known.
double fill_of(const Subject& subject, const Routine& call);
/// Its time without the loading of its code.
double working_seconds(const Subject& subject, const Routines& calls);

/// The CPU run's time for the work that this run gives the GPU, as far as it has a name.
double cpu_time_of_gpu_work(const Subject& subject);
/// `seconds` are spent on `calls`. This is how much of that the baseline does not spend.
double loss_on_gpu(const Subject& subject, const Routines& calls, double seconds);

/// Whether hardware counters were read for it.
bool was_counted(const Routine& kernel);

}  // namespace gpugap
