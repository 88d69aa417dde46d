#include "sampler/rank_profile.hpp"

#include <algorithm>
#include <cmath>

namespace gpugap::sampler {
namespace {

constexpr std::size_t most_routines = 4096;
constexpr std::size_t most_of_each = 256;  ///< Of a routine's callees, and of its callers.

bool is_helper(const Sighting& thread) {
  return !thread.is_main && thread.activity.own == nullptr && !thread.activity.call;
}

/// While no thread works, the one whose waiting holds the others up.
auto claim_to_lead(const Sighting& thread) {
  const Activity& activity = thread.activity;
  const bool told = activity.call || activity.routine.group == CallGroup::io;
  return std::tuple(!is_helper(thread), told, activity.routine.group != CallGroup::other,
                    thread.is_main, thread.times_running);
}

/// With helpers, and the rest of OpenMP's teams, put under their main thread.
std::vector<Activity> workers_among(const std::vector<Sighting>& threads) {
  std::vector<Activity> workers;
  for (const Sighting& thread : threads) {
    if (thread.activity.waits) continue;
    const auto main = std::ranges::find_if(threads, [&](const Sighting& other) {
      return other.is_main && other.process == thread.process;
    });
    std::optional<Activity> activity = thread.activity;
    if (main != threads.end() && is_helper(thread)) {
      activity = on_behalf_of(thread.activity, main->activity);
    } else if (main != threads.end() && !thread.is_main && activity->in_team) {
      const Stack& above = main->activity.path;
      Stack& path = activity->path;
      path.insert(path.begin(), above.begin(),
                  above.begin() + static_cast<std::ptrdiff_t>(main->activity.outside_team));
      path.erase(std::unique(path.begin(), path.end()), path.end());
    }
    if (activity) workers.push_back(std::move(*activity));
  }
  return workers;
}

double TimeSlice::*kind_of(const Activity& activity) {
  return activity.call ? slice_for(activity.call->group, activity.call->on_device)
                       : slice_for(activity.routine.group, false);
}

template <class Entries>
auto& entry_in(Entries& entries, const std::string& name) {
  return entries[entries.size() < most_of_each || entries.contains(name) ? name : "further names"];
}

}  // namespace

std::size_t RankProfile::index_of(const Activity& activity) {
  Key key = activity.call ? Key{activity.call->row, {}} : Key{0, activity.routine};
  if (!activity.call && routines_.size() >= most_routines && !indices_.contains(key))
    key.second.name = "further names";
  const auto [entry, is_new] = indices_.try_emplace(std::move(key), routines_.size());
  if (is_new) routines_.emplace_back();
  return entry->second;
}

void RankProfile::charge(const Activity& activity, double seconds, double start, double end) {
  const std::size_t index = index_of(activity);
  SampledRoutine& routine = routines_[index];
  const SampledTime time{.samples = 1,
                         .wall_s = seconds,
                         .squares = seconds * (end - start),
                         .thread_s = activity.waits || activity.call ? 0 : end - start,
                         .waiting_s = activity.waits ? seconds : 0};
  routine.time += time;
  const bool is_own = !activity.call && activity.routine.group == CallGroup::host;
  // Every module has a "<module>", and the user means that of a real file.
  if (is_own && (routine.file.empty() ||
                 (activity.own->code == Code::script && !activity.own->file.starts_with('<')))) {
    routine.library = activity.own->library;
    routine.file = activity.own->file;
    routine.line = activity.own->line;
  }
  if (is_own && !activity.callee.empty()) entry_in(routine.callees, activity.callee) += time;
  if (!is_own && activity.own != nullptr) entry_in(routine.callers, activity.own->name) += seconds;

  std::vector<std::string_view> path;
  for (const Function* function : activity.path) path.emplace_back(function->name);
  const std::string& leaf = is_own ? activity.callee : activity.routine.name;
  if (!leaf.empty() && (path.empty() || path.back() != leaf)) path.emplace_back(leaf);
  flames_.add(path, seconds);
  if (const auto kind = kind_of(activity)) timeline_.add(kind, start, end, seconds);
  const bool issuing = is_own && activity.just_called_cuda && !activity.in_own_code;
  if (issuing || (activity.call && activity.call->on_device))
    frameworks_[activity.framework] += seconds;
  if (activity.routine.use == CallUse::compile) note_compiling(activity, start, end);
  moments_.push_back(
      {activity.time, seconds, activity.gpu.untimed_work, activity.in_tracer, issuing, index});
}

void RankProfile::note_compiling(const Activity& activity, double start, double end) {
  // Without a GPU, only a sample of other work sets two stretches apart.
  const bool paused = activity.gpu.last_call == 0 && last_compilation_s_ < start;
  if (paused || activity.gpu.last_call != call_before_compilation_) ++compilations_;
  call_before_compilation_ = activity.gpu.last_call;
  last_compilation_s_ = end;
}

void RankProfile::add(std::vector<Sighting> threads, double start, double end) {
  constexpr std::size_t most_moments = 1 << 13;
  covered_s_ += end - start;
  for (const Sighting& thread : threads) {
    if (!thread.activity.call) continue;
    const std::size_t index = index_of(thread.activity);
    routines_[index].time.thread_s += end - start;
    ++routines_[index].sightings;
  }
  std::vector<Activity> workers = workers_among(threads);
  if (workers.empty()) {
    const auto lead = std::ranges::max_element(threads, {}, claim_to_lead);
    workers.push_back(lead == threads.end() ? Activity() : std::move(lead->activity));
  }
  for (const Activity& worker : workers)
    charge(worker, (end - start) / static_cast<double>(workers.size()), start, end);
  if (moments_.size() >= most_moments) settle(moments_[most_moments / 2].time);
}

void RankProfile::add(const Span& span) {
  constexpr std::size_t most_spans = 1 << 16;
  spans_.add(span);
  if (spans_.pending() >= most_spans) settle(spans_.middle());
}

void RankProfile::settle(double until) {
  const double startup_end = startup_end_.value_or(HUGE_VAL);
  spans_.settle(until, startup_end, timeline_);
  std::erase_if(moments_, [&](const Moment& moment) {
    if (moment.time > until) return false;
    SampledTime& time = routines_[moment.routine].time;
    const bool started = moment.time >= startup_end;
    if (!started) time.startup_s += moment.seconds;
    if (started && moment.issuing) time.issuing_s += moment.seconds;
    if (spans_.was_busy_at(moment.time)) {
      time.busy_s += moment.seconds;
      return true;
    }
    const bool unsure = started && moment.untimed_work;
    if (moment.in_tracer) (unsure ? tracer_unsure_s_ : tracer_s_) += moment.seconds;
    if (started) (unsure ? time.unsure_s : time.idle_s) += moment.seconds;
    return true;
  });
}

RankSamples RankProfile::samples(double end, double first_launch) const {
  RankProfile all = *this;
  all.startup_end_ = startup_end_.value_or(first_launch);
  all.settle(HUGE_VAL);
  RankSamples samples{.covered_s = covered_s_,
                      .tracer_s = all.tracer_s_,
                      .tracer_unsure_s = all.tracer_unsure_s_,
                      .gpu = all.spans_.sums,
                      .frameworks = frameworks_,
                      .compilations = compilations_,
                      .last_compilation_s = last_compilation_s_,
                      .overview = {flames_.paths(), all.timeline_.slices(end)}};
  samples.gpu.startup_s = *all.startup_end_;
  for (const auto& [key, index] : indices_) {
    SampledRoutine& routine = all.routines_[index];
    if (key.first != 0) {
      samples.calls[key.first] = std::move(routine);
    } else if (key.second.name.empty()) {
      samples.unnamed += routine.time;
    } else {
      samples.routines[key.second] = std::move(routine);
    }
  }
  return samples;
}

}  // namespace gpugap::sampler
