#include "compare/drift.hpp"

#include <algorithm>
#include <tuple>

#include "results/facts.hpp"
#include "results/statistics.hpp"

namespace gpugap {
namespace {

/// A routine's GPU time includes its idle gaps. Short calls that keep the GPU full give steady
/// samples, and those that wait for the host do not.
bool launches_set_the_pace(const Run& run) {
  constexpr double short_call_s = 100e-6;
  constexpr double steady_scatter = 0.01;
  if (run.details.get(facts::launch_share) >= 0.5) return true;
  std::int64_t calls = 0;
  for (const Routine& routine : run.routines) {
    if (routine.role != Role::total) calls += routine.gpu_calls.value_or(0);
  }
  return *run.wall_s < short_call_s * static_cast<double>(calls) &&
         spread(run.samples_s) > steady_scatter * *run.wall_s;
}

/// Plans, allocations and page faults can take twice as long, and all else that the host paces a
/// quarter longer.
double drift_of(const Run& run) {
  const double scale = *run.wall_s / run.breakdown_s.value_or(*run.wall_s);
  const bool launches_pace_it = launches_set_the_pace(run);
  double system_s = 0;
  double steady_s = 0;
  for (const Routine& routine : run.routines) {
    if (!routine.parent.empty() || routine.role == Role::total) continue;
    if (routine.kind == Kind::plan || routine.kind == Kind::alloc || routine.kind == Kind::setup) {
      system_s += scale * routine.wall_s.value_or(0);
    } else if (routine.kind != Kind::copy && routine.kind != Kind::exchange && !launches_pace_it) {
      steady_s += scale * routine.gpu_s.value_or(0);
    }
  }
  return system_s + std::max(*run.wall_s - system_s - steady_s, 0.0) / 4;
}

bool launched_apart(const Run& a, const Run& b) {
  return a.is_loop() && b.is_loop() && a.file() != b.file();
}

auto case_and_layout(const Run& run) {
  return std::tie(run.program, run.device, run.parameters, run.nodes, run.ranks, run.threads,
                  run.cores, run.gpus);
}

}  // namespace

double drift_between(const Run& a, const Run& b) {
  if (!launched_apart(a, b)) return 0;
  // The faster run would have had to drift all the way.
  return drift_of(a.wall_s < b.wall_s ? a : b);
}

bool is_second_launch(const Run& a, const Run& b) {
  return launched_apart(a, b) && case_and_layout(a) == case_and_layout(b);
}

}  // namespace gpugap
