#pragma once

#include "sampler/flame_graph.hpp"
#include "sampler/timeline.hpp"
#include "sources/profiles/event.hpp"

namespace gpugap::profiles {

/// Gives names to the time in which no thread is in a recorded call, and draws the overview.
class HostTime {
 public:
  HostTime(RankSamples& samples, Interval window);

  /// The time is pending until the next sighting names it.
  void add(const SampledTime& time, Interval when);
  bool has_time() const { return pending_.wall_s > 0; }
  void name_by(const Sighting& sighting);
  /// Likewise, but a sleeping thread is not sampled, so the time for one sample is capped.
  void name_by_sample(const Sighting& sighting);
  /// For the number of threads that work.
  void count_sample(bool of_lead, bool works);

  void charge(const Sighting& sighting, SampledTime time, Interval when);
  void note_call(const CallName& name, bool on_device, const Names& path, double seconds,
                 Interval when);
  void note_busy_gpu(Interval when);
  void finish();

 private:
  void draw(double TimeSlice::*kind, Interval when, double seconds);
  void draw_flame(const Names& path, const std::string& leaf, double seconds);

  RankSamples& samples_;
  Interval window_;
  SampledTime pending_;
  Interval pending_when_;
  double lead_samples_ = 0;
  double working_samples_ = 0;
  bool called_since_compiling_ = true;
  sampler::Timeline timeline_;
  sampler::FlameGraph flames_;
};

}  // namespace gpugap::profiles
