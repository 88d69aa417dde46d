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
  return times_;
}

}  // namespace gpugap
