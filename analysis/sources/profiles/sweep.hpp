#pragma once

#include "profile/routines.hpp"
#include "sources/profiles/event_log.hpp"

namespace gpugap::profiles {

struct SweepSettings {
  Interval window;
  /// The program may start within it. Otherwise it has no start-up.
  bool may_hold_start = true;
  /// The profiler watched the whole process, so that it did not live outside its events.
  bool spans_process = false;
  /// Operators did their work there, though the profile may not show it.
  bool operators_use_gpu = false;
  GpuModel gpu;
};

/// Goes through a process's events in time order, and divides each moment among the
/// threads that are in a call. The log must be sorted, and processes are taken in their order.
profile::Rank sweep(EventLog& log, std::uint16_t process, const SweepSettings& settings);

}  // namespace gpugap::profiles
