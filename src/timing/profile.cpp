#include "timing/profile.hpp"

#include <algorithm>

namespace gpugap {

RoutineId Profile::declare(Routine routine) {
  const std::size_t index =
      std::ranges::find(routines_, routine.name, &Routine::name) - routines_.begin();
  if (index == routines_.size()) {
    routines_.push_back(std::move(routine));
    times_.emplace_back();
  }
  return RoutineId{index};
}

void Profile::start_recording() {
  std::ranges::fill(times_, RoutineTimes{});
  recording_ = true;
}

std::vector<RoutineTimes> Profile::stop_recording() {
  recording_ = false;
  std::vector<RoutineTimes> times = times_;
  for (std::size_t i = 0; i < routines_.size(); ++i) {
    const std::size_t parent =
        std::ranges::find(routines_, routines_[i].parent, &Routine::name) - routines_.begin();
    if (parent == routines_.size() || times_[parent].calls > 0) continue;
    times[parent] = {times[parent].wall_s + times_[i].wall_s, times[parent].gpu_s + times_[i].gpu_s,
                     times[parent].calls + times_[i].calls,
                     times[parent].gpu_calls + times_[i].gpu_calls};
  }
  return times;
}

}  // namespace gpugap
