#include "findings/evidence/compiling.hpp"

namespace gpugap {

Routines compiling_in(const Subject& subject) { return subject.marked(facts::routine::compiles); }

bool keeps_compiling(const Subject& subject) {
  const RunDetails& details = subject.run.details;
  const Seconds last_s = details.get(facts::last_compilation_s);
  if (!last_s || details.get(facts::compilations) < many_compilations.value) return false;
  const double start_s = details.get(facts::startup_s).value_or(0);
  double ending_s = 0;
  for (const Routine& routine : subject.run.routines) {
    if (routine.kind == Kind::setup && !routine.details.holds(facts::routine::compiles))
      ending_s += routine.details.get(facts::routine::gpu_idle_s).value_or(0);
  }
  return *last_s - start_s >= late_compilation * (subject.wall() - ending_s - start_s);
}

}  // namespace gpugap
