#pragma once

#include <string>

#include "results/samples.hpp"
#include "sources/profiles/numbered.hpp"
#include "support/parameters.hpp"

// What any profiler's timeline holds. Times are nanoseconds, and texts are numbered.
namespace gpugap::profiles {

using Time = std::int64_t;

inline double seconds_in(Time span) { return 1e-9 * static_cast<double>(span); }

struct Interval {
  Time start = 0;
  Time end = 0;

  double seconds() const { return seconds_in(end - start); }
  auto operator<=>(const Interval&) const = default;
};

/// Of those that begin and end together, the earlier kinds enclose the later.
enum class EventKind : std::uint8_t {
  loose_range,  ///< It may end in another thread, and overlap others.
  range,
  function,   ///< Of a script.
  operation,  ///< A framework's operator.
  profiling,  ///< The profiler's own work.
  mpi,
  api,  ///< A call of CUDA or HIP.
  file,
  wait,  ///< For another thread, a pipe or a timer.
  sample,
  work,  ///< The GPU's, without the call that gave it.
};

enum class WorkKind : std::uint8_t { none, kernel, copy, fill, graph };

/// What the GPU did for a call.
struct Work {
  Time duration = 0;
  Id name = 0;   ///< A kernel's, or "FROM to TO".
  Id shape = 0;  ///< Of a launch.
  WorkKind kind = WorkKind::none;
};

struct Event {
  Interval time;
  std::int64_t correlation = 0;  ///< The same in a call and in its work.
  std::int64_t bytes = 0;
  Work work;
  Id name = 0;   ///< For a sample, its sighting.
  Id shape = 0;  ///< Of an operator.
  std::uint16_t process = 0;
  std::uint16_t thread = 0;
  EventKind kind = EventKind::work;
};

/// What the host was doing, by a sample or by the ranges and functions that were open.
struct Sighting {
  CallName routine{CallGroup::other};  ///< Without a name if it shows none.
  std::string callee;
  std::string own;  ///< The program's function.
  std::string library;
  Names path;
  Framework framework = Framework::cuda;
  bool works = false;
  bool in_own_code = false;

  auto operator<=>(const Sighting&) const = default;
};

}  // namespace gpugap::profiles
