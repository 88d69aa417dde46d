#pragma once

#include <optional>
#include <string>

#include "backends/backend.hpp"
#include "platform/team.hpp"
#include "timing/profile.hpp"

namespace gpugap {

/// All that a workload works with. In a CPU run, `device` is `host`.
struct Context {
  const Parameters& parameters;
  Communicator ranks;
  Backend& device;
  Backend& host;
  Profile& profile;
};

/// The outcome of checking a result, the same on every rank.
struct Check {
  std::string fault;  ///< Empty if the result is right.
  std::optional<double> answer;
  Parameters details;
};

/// The constructor is the set-up.
class Workload {
 public:
  virtual ~Workload() = default;

  /// One pass over the work. Every pass does the same, and may leave work queued on the device.
  virtual void pass() = 0;
  /// Holds the result against something that the timed code has no part in. No pass follows it.
  virtual Check check() = 0;
  /// The values that it chose for keys left at "auto".
  virtual Parameters choices() const { return {}; }
};

}  // namespace gpugap
