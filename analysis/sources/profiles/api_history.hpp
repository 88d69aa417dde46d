#pragma once

#include "sources/profiles/event_log.hpp"

namespace gpugap::profiles {

/// Classifies a process's CUDA or HIP calls by the calls before them. Give them in time order.
class ApiHistory {
 public:
  explicit ApiHistory(const Process& process) : process_(process) {}

  /// The row of a call that has no GPU work of its own in the profile.
  CallName name_of(const ApiCall& call, Interval when);
  /// Counts a release, or returns whether the call allocates or loads in place of a released one.
  bool note_repeat(const ApiCall& call, const CallName& name);

 private:
  const Process& process_;
  bool has_context_ = false;
  std::int64_t freed_blocks_ = 0;
  std::int64_t unloaded_modules_ = 0;
};

}  // namespace gpugap::profiles
