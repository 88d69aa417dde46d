#include "sources/profiles/host_time.hpp"

#include <utility>

namespace gpugap::profiles {

HostTime::HostTime(RankSamples& samples, Interval window)
    : samples_(samples), window_(window), timeline_(window.seconds()) {}

void HostTime::add(const SampledTime& time, Interval when) {
  if (pending_.wall_s == 0) pending_when_.start = when.start;
  pending_when_.end = when.end;
  pending_ += time;
}

void HostTime::name_by(const Sighting& sighting) {
  if (pending_.wall_s > 0) charge(sighting, std::exchange(pending_, {}), pending_when_);
}

void HostTime::name_by_sample(const Sighting& sighting) {
  constexpr double longest_between_samples_s = 0.1;
  if (pending_.wall_s > longest_between_samples_s) {
    SampledTime unseen = pending_;
    unseen *= 1 - longest_between_samples_s / pending_.wall_s;
    pending_ *= longest_between_samples_s / pending_.wall_s;
    samples_.unnamed += unseen;
  }
  pending_.squares = pending_.wall_s * pending_.wall_s;
  if (lead_samples_ > 0)
    pending_.thread_s = pending_.wall_s * std::max(working_samples_ / lead_samples_, 1.0);
  lead_samples_ = working_samples_ = 0;
  name_by(sighting);
}

void HostTime::count_sample(bool of_lead, bool works) {
  if (of_lead) ++lead_samples_;
  if (works) ++working_samples_;
}

void HostTime::charge(const Sighting& sighting, SampledTime time, Interval when) {
  constexpr std::size_t most_routines = 2048;
  constexpr std::size_t most_of_each = 32;
  time.samples = 1;
  CallName name = sighting.routine;
  const bool is_own = name.group == CallGroup::host;
  if (!is_own || sighting.in_own_code) time.issuing_s = 0;
  if (time.issuing_s > 0) ++samples_.frameworks[sighting.framework];
  if (name.name.empty()) {
    samples_.unnamed += time;
    return;
  }
  if (samples_.routines.size() >= most_routines && !samples_.routines.contains(name))
    name.name = "further names";
  SampledRoutine& routine = samples_.routines[name];
  routine.time += time;
  const auto entry_in = [&](auto& entries, const std::string& key) -> auto& {
    return entries[entries.size() < most_of_each || entries.contains(key) ? key : "further names"];
  };
  if (is_own) routine.library = sighting.library;
  if (is_own && !sighting.callee.empty()) entry_in(routine.callees, sighting.callee) += time;
  if (!is_own && !sighting.own.empty()) entry_in(routine.callers, sighting.own) += time.wall_s;
  if (name.use == CallUse::compile) {
    if (std::exchange(called_since_compiling_, false)) ++samples_.compilations;
    samples_.last_compilation_s = seconds_in(when.end - window_.start);
  }
  draw(sampler::slice_for(name.group, false), when, time.wall_s);
  draw_flame(sighting.path, is_own && !sighting.path.empty() ? sighting.callee : name.name,
             time.wall_s);
}

void HostTime::note_call(const CallName& name, bool on_device, const Names& path, double seconds,
                         Interval when) {
  if (on_device && name.group != CallGroup::setup) called_since_compiling_ = true;
  draw(sampler::slice_for(name.group, on_device), when, seconds);
  draw_flame(path, name.name, seconds);
}

void HostTime::note_busy_gpu(Interval when) { draw(&TimeSlice::gpu_s, when, when.seconds()); }

void HostTime::draw(double TimeSlice::*kind, Interval when, double seconds) {
  if (kind == nullptr) return;
  timeline_.add(kind, seconds_in(when.start - window_.start), seconds_in(when.end - window_.start),
                seconds);
}

void HostTime::draw_flame(const Names& path, const std::string& leaf, double seconds) {
  std::vector<std::string_view> names(path.begin(), path.end());
  if (!leaf.empty() && (names.empty() || names.back() != leaf)) names.emplace_back(leaf);
  flames_.add(names, seconds);
}

void HostTime::finish() {
  samples_.covered_s = window_.seconds();
  samples_.overview = {flames_.paths(), timeline_.slices(samples_.covered_s)};
}

}  // namespace gpugap::profiles
