#include "driver/breakdown.hpp"

#include <algorithm>
#include <cmath>

#include <limits>
#include "driver/wire.hpp"

namespace gpugap {

/// What a rank sends of itself.
struct RankReport {
  Timeline timeline;
  Binding binding;
};

void to_json(nlohmann::json& json, const Binding& binding) {
  json = std::tuple(binding.host, binding.cpus, binding.cores.value_or(-1),
                    binding.numa_node.value_or(-1), binding.gpu_name, binding.gpu_uuid);
}

void from_json(const nlohmann::json& json, Binding& binding) {
  const auto count = [](std::int64_t sent) { return sent < 0 ? Count() : Count(sent); };
  binding = {json[0], json[1], count(json[2]), count(json[3]), json[4], json[5]};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Routine, name, kind, parent, role)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoutineTimes, wall_s, gpu_s, calls, gpu_calls)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline, seconds, routines, times)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankReport, timeline, binding)

namespace {

RoutineTimes times_of(const Timeline& timeline, const std::string& name) {
  const auto found = std::ranges::find(timeline.routines, name, &Routine::name);
  return found == timeline.routines.end() ? RoutineTimes{}
                                          : timeline.times[found - timeline.routines.begin()];
}

/// Ranks that exchange finish together. The slowest is the one that waited least for the others.
double own_seconds(const Timeline& timeline) {
  double seconds = timeline.seconds;
  for (std::size_t i = 0; i < timeline.routines.size(); ++i) {
    if (timeline.routines[i].kind == Kind::sync) seconds -= timeline.times[i].wall_s;
  }
  return seconds;
}

}  // namespace

void gather_breakdown(const Communicator& ranks, const Timeline& own, const Binding& binding,
                      Run& run) {
  std::vector<Timeline> timelines;
  for (RankReport& report : gather_records(ranks, RankReport{own, binding})) {
    const Timeline& timeline = timelines.emplace_back(std::move(report.timeline));
    run.bindings.push_back(std::move(report.binding));
    for (std::size_t i = 0; i < timeline.routines.size(); ++i) {
      const Routine& routine = timeline.routines[i];
      if (timeline.times[i].calls > 0 && run.routine(routine.name) == nullptr)
        run.routines.push_back(routine);
    }
  }
  if (timelines.empty()) return;
  for (const Routine& declared : own.routines) {
    const auto routine = std::ranges::find(run.routines, declared.name, &Routine::name);
    if (routine != run.routines.end()) routine->details = declared.details;
  }

  const bool gpu = run.device == Device::gpu;
  for (const Timeline& timeline : timelines) {
    for (const Routine& routine : run.routines) {
      const RoutineTimes times = times_of(timeline, routine.name);
      run.by_rank.wall_s.push_back(times.wall_s);
      run.by_rank.calls.push_back(times.calls);
      run.by_rank.gpu_s.push_back(gpu ? times.gpu_s : std::numeric_limits<double>::quiet_NaN());
    }
  }
  const Timeline& slowest = *std::ranges::max_element(timelines, {}, own_seconds);
  run.breakdown_s = slowest.seconds;
  for (Routine& routine : run.routines) {
    const RoutineTimes times = times_of(slowest, routine.name);
    routine.wall_s = times.wall_s;
    routine.calls = std::llround(times.calls);
    if (!gpu || times.calls == 0) continue;
    routine.gpu_s = times.gpu_s;
    routine.gpu_calls = std::llround(times.gpu_calls);
    if (times.gpu_calls == 0) routine.place = Place::host;
    if (times.gpu_calls == times.calls) routine.place = Place::device;
  }
}

}  // namespace gpugap
