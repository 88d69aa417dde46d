#pragma once

#include "results/facts.hpp"
#include "sources/load.hpp"

namespace gpugap {

inline Routine timed(std::string name, Kind kind, double seconds, std::int64_t calls = 1,
                     std::string parent = "") {
  return {.name = std::move(name),
          .kind = kind,
          .parent = std::move(parent),
          .calls = calls,
          .wall_s = seconds};
}

/// A case whose time is the sum of its top routines.
inline Run run_of(const std::string& id, Device device, std::vector<Routine> routines,
                  std::int64_t size = 64) {
  Run run{.id = id,
          .name = id,
          .source = "driver",
          .program = "fft",
          .device = device,
          .ranks = 1,
          .wall_s = 0};
  run.parameters = {{"grid", Integers{size}}};
  run.work_keys = {"grid"};
  run.details.set(facts::libraries, Names());
  run.routines = std::move(routines);
  for (const Routine& routine : run.routines) {
    if (routine.parent.empty() && routine.role == Role::step)
      run.wall_s = run.wall_s.value_or(0) + routine.wall_s.value_or(0);
  }
  describe(run);
  return run;
}

}  // namespace gpugap
