#pragma once

#include <algorithm>
#include <vector>

#include "results/run.hpp"
#include "timing/clock.hpp"

namespace gpugap {

enum class RoutineId : std::size_t {};

struct RoutineTimes {
  double wall_s = 0;
  double gpu_s = 0;
  double calls = 0;
  double gpu_calls = 0;
};

/// One rank's routine timers. Routines are declared ahead, so a timer is two clock reads.
class Profile {
 public:
  class [[nodiscard]] Scope {
   public:
    Scope(Profile* profile, RoutineId id, DeviceClock* device, double calls)
        : profile_(profile), id_(id), device_(device), calls_(calls) {
      if (profile_ == nullptr) return;
      if (device_ != nullptr) device_->start();
      off_device_at_start_ = profile_->off_device_s_;
      start_ = profile_->now_();
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    ~Scope() {
      if (profile_ == nullptr) return;
      const double on_device = device_ == nullptr ? 0 : device_->stop();
      const double elapsed = profile_->now_() - start_;
      RoutineTimes& times = profile_->times_[static_cast<std::size_t>(id_)];
      times.wall_s += elapsed;
      times.calls += calls_;
      if (device_ == nullptr) {
        profile_->off_device_s_ = off_device_at_start_ + elapsed;
      } else {
        // The device's clock runs on while it idles through a host routine inside this one.
        times.gpu_s += std::max(0.0, on_device - (profile_->off_device_s_ - off_device_at_start_));
        times.gpu_calls += calls_;
      }
    }

   private:
    Profile* profile_;
    RoutineId id_;
    DeviceClock* device_;
    double calls_;
    double start_ = 0;
    double off_device_at_start_ = 0;
  };

  explicit Profile(Clock now = steady_seconds) : now_(now) {}

  /// Takes the name, kind, parent and role. Declaring a name again returns the same routine.
  RoutineId declare(Routine routine);

  /// Given a device, the scope lasts until the work queued in it has finished.
  Scope scope(RoutineId id, DeviceClock* device = nullptr, std::int64_t calls = 1) {
    return {recording_ ? this : nullptr, id, device, static_cast<double>(calls)};
  }

  /// The second half of a host routine's call, such as freeing what it allocated.
  Scope resume(RoutineId id) { return scope(id, nullptr, 0); }

  /// Timers are off, and cost nothing, except between these two. A routine that is never entered
  /// itself gets the sum of its children.
  void start_recording();
  std::vector<RoutineTimes> stop_recording();

  const std::vector<Routine>& routines() const { return routines_; }

 private:
  Clock now_;
  bool recording_ = false;
  double off_device_s_ = 0;
  std::vector<Routine> routines_;
  std::vector<RoutineTimes> times_;
};

}  // namespace gpugap
