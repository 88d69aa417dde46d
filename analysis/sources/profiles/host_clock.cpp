#include "sources/profiles/host_clock.hpp"

#include <utility>

namespace gpugap::profiles {

HostClock::HostClock(ExternalSort<EventLog::Busy>& busy, std::uint16_t process, Time start,
                     Time startup_end, HostTime& host)
    : busy_(busy),
      process_(process),
      now_(start),
      startup_end_(startup_end),
      busy_until_(start),
      computing_until_(start),
      issuing_until_(start),
      host_(host),
      gpu_{.startup_s = seconds_in(startup_end - start)} {
  while (busy_.front() != nullptr && busy_.front()->process < process) busy_.pop();
}

Time HostClock::take_in_started_work() {
  for (; busy_.front() != nullptr && busy_.front()->process == process_; busy_.pop()) {
    const auto [start, end] = busy_.front()->time;
    if (start > now_) return busy_until_ > now_ ? std::min(start, busy_until_) : start;
    const Interval added{std::clamp(busy_until_, start, end), end};
    gpu_.overlap_s += seconds_in(added.start - start);
    gpu_.busy_in_startup_s += seconds_in(std::clamp(startup_end_, added.start, end) - added.start);
    host_.note_busy_gpu(added);
    busy_until_ = std::max(busy_until_, end);
    if (busy_.front()->computes) computing_until_ = std::max(computing_until_, end);
  }
  return busy_until_ > now_ ? busy_until_ : INT64_MAX;
}

void HostClock::advance_to(Time time) {
  while (now_ < time) {
    Time next = std::min(time, take_in_started_work());
    for (const Time change : {startup_end_, issuing_until_, computing_until_}) {
      if (change > now_) next = std::min(next, change);
    }
    const double seconds = seconds_in(next - now_) / std::max(threads_in_calls_, 1);
    const bool started = now_ >= startup_end_;
    const bool is_busy = now_ < busy_until_;
    const SampledTime moment{.wall_s = seconds,
                             .idle_s = started && !is_busy ? seconds : 0,
                             .busy_s = is_busy ? seconds : 0,
                             .startup_s = started ? 0 : seconds,
                             .issuing_s = started && now_ < issuing_until_ ? seconds : 0};
    if (is_shared_out()) {
      share_ += moment;
    } else {
      host_.add(moment, {now_, next});
    }
    if (is_busy && now_ >= computing_until_) only_moving_ += next - now_;
    now_ = next;
  }
}

SampledTime HostClock::share_since(SampledTime& mark) const {
  SampledTime since = std::exchange(mark, share_);
  since *= -1;
  return since += share_;
}

void HostClock::note_call_until(Time end) {
  issuing_until_ = std::max(issuing_until_, end + static_cast<Time>(1e9 * longest_dispatch_s));
}

}  // namespace gpugap::profiles
