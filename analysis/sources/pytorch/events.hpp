#pragma once

#include "sources/profiles/event_log.hpp"
#include "sources/pytorch/chrome_trace.hpp"

namespace gpugap::pytorch {

/// Puts a trace's events into a log, as one process's.
class EventReader {
 public:
  explicit EventReader(profiles::EventLog& log) : log_(log) {}

  /// Throws FormatError.
  void take(TraceEvent& event);

  std::optional<profiles::Interval> window;  ///< In which the profiler was on.
  std::int64_t steps = 0;                    ///< Of its schedule.
  profiles::Time last_step_ends = INT64_MIN;
  profiles::Time last_operator_ends = INT64_MIN;  ///< Or range.
  std::string vendor;                             ///< Empty without any sign of a GPU.
  bool has_accelerator = false;
  bool has_operators = false;
  bool has_functions = false;
  bool has_shapes = false;
  bool is_pytorchs = false;

 private:
  profiles::Event in_thread(const TraceEvent& event, profiles::EventKind kind, profiles::Id name);
  void take_operator(TraceEvent& event);
  void take_range(const TraceEvent& event);
  void take_work(const TraceEvent& event, profiles::WorkKind kind);

  profiles::EventLog& log_;
};

}  // namespace gpugap::pytorch
