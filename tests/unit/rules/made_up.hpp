#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "../runs.hpp"
#include "findings/diagnose.hpp"

// Runs of each kind, which all take 100 s, so that a routine's seconds are its percentage.
namespace gpugap {

using RoutineList = std::vector<Routine>;

inline Run made_up(const char* source, RoutineList routines, Device device) {
  Run run{.id = name_of(device),
          .source = source,
          .program = "made_up",
          .device = device,
          .nodes = 1,
          .ranks = 1,
          .threads = 1,
          .cores = 1,
          .gpus = device == Device::gpu ? 1 : 0,
          .wall_s = 100,
          .routines = std::move(routines)};
  describe(run);
  return run;
}

inline Run a_case(RoutineList routines, Device device = Device::gpu) {
  return made_up("driver", std::move(routines), device);
}

inline Run a_log(RoutineList routines, Device device = Device::gpu) {
  return made_up("log", std::move(routines), device);
}

/// Puts each call under a group of its kind.
inline Run a_trace(const RoutineList& calls, Device device = Device::gpu) {
  RoutineList routines;
  for (Routine call : calls) {
    call.parent = "all " + name_of(call.kind);
    auto group = std::ranges::find(routines, call.parent, &Routine::name);
    if (group == routines.end())
      group = routines.insert(group, timed(call.parent, call.kind, 0, 0));
    *group->wall_s += *call.wall_s;
    *group->calls += *call.calls;
    group->place = call.place;
    routines.push_back(call);
  }
  return made_up("trace", std::move(routines), device);
}

/// For a rule that serves them alike.
inline std::vector<Run> each_kind(const RoutineList& routines, Device device = Device::gpu) {
  return {a_case(routines, device), a_log(routines, device), a_trace(routines, device)};
}

inline Routine on(Place place, Routine routine, Seconds gpu_s = std::nullopt) {
  routine.place = place;
  routine.gpu_s = gpu_s;
  return routine;
}

inline Routine with(Routine routine, const RoutineDetails& details) {
  routine.details.add(details);
  return routine;
}

inline Run with(Run run, const RunDetails& details) {
  run.details.add(details);
  return run;
}

inline Run on_ranks(Run run, std::int64_t ranks) {
  run.ranks = run.cores = ranks;
  return run;
}

inline Run taking(double seconds, Run run) {
  run.wall_s = seconds;
  return run;
}

/// That finding of the run, if it has it.
inline std::optional<Finding> found(const std::string& id, const Run& run,
                                    const std::optional<Run>& baseline = std::nullopt,
                                    const Runs& others = {}) {
  const std::vector<Finding> findings = diagnose(run, baseline ? &*baseline : nullptr, others, {});
  const auto finding = std::ranges::find(findings, id, &Finding::id);
  return finding == findings.end() ? std::nullopt : std::optional(*finding);
}

/// -1 without a finding, or without a figure.
inline double lost(const std::optional<Finding>& finding) {
  return finding ? finding->lost_s.value_or(-1) : -1;
}

}  // namespace gpugap
