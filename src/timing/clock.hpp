#pragma once

#include <chrono>

namespace gpugap {

/// Seconds since some moment. Timers are handed one, so that no test has to sleep.
using Clock = double (*)();

inline double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Times work on a device's own timeline. Calls nest. A device error is left for the next call of
/// the back end to report, since these run in destructors.
class DeviceClock {
 public:
  virtual ~DeviceClock() = default;
  /// Waits for earlier work, which belongs to whoever queued it.
  virtual void start() noexcept = 0;
  /// Waits for the work queued since the matching start(), and returns how long it took.
  virtual double stop() noexcept = 0;
};

}  // namespace gpugap
