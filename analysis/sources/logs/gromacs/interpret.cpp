#include <algorithm>
#include <array>
#include <cmath>

#include "sources/logs/gromacs/interpret.hpp"
#include "sources/logs/reading.hpp"
#include "support/text.hpp"

namespace gpugap::gromacs {
namespace {

constexpr auto traits = std::to_array<Trait>({
    {"Wait GPU*", Kind::sync, Place::device},
    {"Wait PME GPU*", Kind::sync, Place::device},
    {"Wait Bonded GPU", Kind::sync, Place::device},
    {"Comm.*", Kind::exchange},
    {"DD comm.*", Kind::exchange},
    {"Wait + Comm. F", Kind::exchange},
    {"Send X to PME", Kind::exchange},
    {"PME redist. X/F", Kind::exchange},
    {"PME 3D-FFT Comm.", Kind::exchange},
    {"PME 3D-FFT", Kind::fft},
});

std::string pme_row(const Run& run) {
  for (const char* name : {"PME mesh *", "PME GPU mesh *", "PME GPU mesh", "PME mesh"}) {
    if (run.routine(name) != nullptr) return name;
  }
  return "";
}

/// The rows of separate PME ranks run beside the others, so only the PP ranks' add up to the total.
void separate_timelines(Run& run) {
  const std::string pme = pme_row(run);
  const bool pme_ranks = pme.ends_with('*');
  for (Routine& routine : run.routines) {
    if (!routine.parent.empty()) routine.parent = pme;
    // From 2018 to 2022, these are printed among the PP ranks' rows whichever rank they are from.
    if (pme_ranks && routine.parent.empty() &&
        (routine.name.starts_with("Wait PME GPU") || routine.name == "Reduce GPU PME F")) {
      routine.parent = pme;
      run.details.set(misplaced_row, routine.name);
    }
    // From 2023 on, "PME wait for PP" is printed without PME ranks too, as all the time but PME's.
    if (routine.name.ends_with('*') || routine.name == "PME wait for PP" ||
        (pme_ranks && !routine.parent.empty())) {
      routine.role = Role::total;
    }
  }
}

void find_host_work(Run& run) {
  const auto mark = [&](const char* name) {
    if (run.routine(name) != nullptr) mark_movable(routine_named(run, name));
  };
  const bool gpu_has_pme =
      run.details.has(pme_on_gpu) || std::ranges::any_of(run.routines, [](const Routine& routine) {
        return contains(routine.name, "PME") && contains(routine.name, "GPU");
      });
  if (!run.details.holds(update_on_gpu) && run.routine("Update") != nullptr) {
    for (const char* name : {"Update", "Constraints", "NB X/F buffer ops."}) mark(name);
  }
  if (!gpu_has_pme) mark("Wait + Recv. PME F");
  // The host computes these while the GPU does, so they cost nothing if it then waits for the GPU.
  const double beside = share_of(run, "Force") + share_of(run, "PME mesh");
  if (gpu_wait_s(run) > beside * run.wall_s.value_or(0) / 2) return;
  if (!gpu_has_pme) mark("PME mesh");
  mark("Force");
  if (run.details.holds(bonded_on_gpu) && run.routine("Force") != nullptr)
    routine_named(run, "Force").details.erase(facts::routine::movable);
}

/// Counters may be reset on the way, so the steps that were timed need not be nsteps.
Count timed_steps(const Run& run) {
  const Routine* force = run.routine("Force");
  // Steps that run as a CUDA graph are not counted in the other rows.
  if (force != nullptr && force->calls && run.routine("MD Graph") == nullptr) return force->calls;
  const auto speed = run.details.get(facts::ns_per_day);
  const auto dt = run.parameters.find_as<double>("dt");
  if (!(speed > 0.0 && dt > 1e-9 && run.wall_s)) return std::nullopt;
  constexpr double ps_per_ns = 1000;
  constexpr double seconds_per_day = 86400;
  return std::llround(std::min(*speed * ps_per_ns / *dt * *run.wall_s / seconds_per_day, 1e15));
}

void find_imbalance(Run& run) {
  const double domains = run.details.get(domain_wait_percent).value_or(0);
  const double pme = run.details.get(pme_wait_percent).value_or(0);
  if (run.wall_s && std::max(domains, pme) > 0)
    run.details.set(facts::imbalance_s, std::min(std::max(domains, pme) / 100, 1.0) * *run.wall_s);
}

}  // namespace

void interpret(Run& run) {
  apply_traits(run, traits);
  separate_timelines(run);
  if (run.device == Device::gpu) find_host_work(run);
  find_imbalance(run);
  if (const Count steps = timed_steps(run); steps > 0 && run.wall_s)
    run.parameters[keys::steps.name] = *steps;
  if (run.wall_s && !run.resolution_s) run.resolution_s = 0.001;
  run.details.set(facts::atoms_to_fill_a_gpu, 25'000);
  describe_work(run, {"atoms", "integrator", "coulombtype", "rcoulomb", "rvdw", "free_energy"},
                {"atoms", "integrator", "coulombtype"}, {"dt"});
}

}  // namespace gpugap::gromacs
