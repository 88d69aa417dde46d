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

double share_in(const Run& run, std::initializer_list<const char*> rows) {
  double sum = 0;
  for (const char* name : rows) sum += share_of(run, name);
  return sum;
}

void leave_on_host(Routine& routine) { routine.place = Place::host; }

bool has_gpu_row(const Run& run, std::string_view word) {
  return std::ranges::any_of(run.routines, [&](const Routine& routine) {
    return contains(routine.name, word) && contains(routine.name, "GPU");
  });
}

/// For a table without the log's header, and for releases that do not say where their tasks run.
void infer_offloads(Run& run) {
  RunDetails& details = run.details;
  if (has_gpu_row(run, "PME")) details.set(pme_on_gpu, true);
  if (run.routine("Wait PME GPU spread") != nullptr && !(run.parameters.get(input::pme_ranks) > 1))
    details.set(pme_fft_on_host, true);
  if (run.routine("Wait Bonded GPU") != nullptr) details.set_once(bonded_on_gpu, true);
  if (run.routine("MD Graph") != nullptr) details.set(uses_graphs, true);
  if (details.holds(facts::lists_all_routines) && run.routine("Update") == nullptr &&
      run.routine("Wait GPU state copy") != nullptr)
    details.set_once(update_on_gpu, true);
}

/// With direct communication, a rank's host only queues the exchanges. It stops in them until the
/// kernels before have ended, so they are waits for the GPU.
void read_exchanges(Run& run) {
  if (run.ranks < 2) return;
  // A table without the log's header may be of such a run.
  if (run.details.holds(facts::gpu_aware_mpi) ||
      (!run.details.has(thread_mpi) && run.details.holds(update_on_gpu))) {
    for_routines(run, {"Send X to PME", "Comm. coord.", "Wait + Comm. F"}, [](Routine& routine) {
      routine.kind = Kind::sync;
      routine.place = Place::device;
    });
  } else if (run.gpus != 1 && !run.version.empty() && run.details.holds(update_on_gpu)) {
    // Only then do the coordinates leave the GPU for no other reason.
    run.details.set(facts::staged_between_gpus, "Wait GPU state copy");
  }
}

void find_host_work(Run& run) {
  constexpr double much_searching = 0.15;
  constexpr double hidden_by_waits = 1.25;
  const RunDetails& details = run.details;
  const bool updates_on_gpu = details.holds(update_on_gpu);
  if (!updates_on_gpu && run.routine("Update") != nullptr)
    for_routines(run, {"Update", "Constraints", "NB X/F buffer ops."}, mark_movable);
  if (!details.has(pme_on_gpu)) for_routines(run, {"Wait + Recv. PME F"}, mark_movable);
  // The GPU waits during every search, but a little of that is no fault unless there is more.
  if (share_in(run, {"Domain decomp.", "Neighbor search"}) >= much_searching ||
      (was_given(run, "-update", "cpu") && !details.has(against_gpu_update)))
    for_routines(run, {"Domain decomp.", "Neighbor search"}, leave_on_host);
  if (details.holds(pme_fft_on_host)) for_routines(run, {"PME 3D-FFT", "PME solve"}, mark_movable);
  // The host computes these while the GPU does, so they cost nothing if it then waits long for the
  // GPU. With the update there, it waits in any case: for the coordinates that they need.
  const double beside_s = share_in(run, {"Force", "PME mesh"}) * run.wall_s.value_or(0);
  if (!updates_on_gpu && gpu_wait_s(run) > hidden_by_waits * beside_s) return;
  if (!details.has(pme_on_gpu)) for_routines(run, {"PME mesh"}, mark_movable);
  const bool could_move = !details.holds(bonded_on_gpu) && !details.has(against_gpu_bonded);
  for_routines(run, {"Force"}, could_move ? mark_movable : leave_on_host);
}

void mark_contended(Routine& routine) {
  routine.details.set(facts::routine::waits_for_turns, true);
}

/// Threads of one process queue for the driver, which lengthens their launches and holds up their
/// neighbours. Processes time-slice the GPU itself, which shows only if their steps are short.
void find_gpu_contention(Run& run) {
  constexpr double contended_launches = 0.2;
  constexpr double short_slice_s = 0.5e-3;
  const Count sharing = run.details.get(facts::ranks_per_gpu);
  const Count steps = run.parameters.get(keys::steps);
  if (!(sharing > 1) || !steps) return;
  const auto launches = {"Launch GPU ops.", "Launch PP GPU ops."};
  const bool is_resident = run.gpus == 1 && run.details.holds(update_on_gpu) &&
                           (run.details.holds(pme_on_gpu) || !has_pme(run));
  const bool is_time_sliced =
      !run.details.holds(thread_mpi) &&
      *run.wall_s / static_cast<double>(*steps) < short_slice_s * static_cast<double>(*sharing);
  if (!is_resident && !is_time_sliced && share_in(run, launches) < contended_launches) return;
  for_routines(run, launches, mark_contended);
  for_routines(run, {"Send X to PME", "Comm. coord.", "Wait + Comm. F", "Wait GPU NB nonloc."},
               mark_contended);
  if (run.details.holds(pme_on_gpu)) for_routines(run, {"Wait + Recv. PME F"}, mark_contended);
  if (!is_resident) return;
  for_routines(run, {"Wait GPU state copy"}, mark_contended);
  run.details.set(facts::needs_no_host_ranks, true);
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

/// mdrun's figure for PME comes from the host's timers. A PME rank with a GPU only launches, so
/// there its idle row is the better guide, and on a shared GPU neither says anything.
double pme_imbalance(const Run& run) {
  constexpr double mostly_idle = 0.7;
  constexpr std::int64_t few_gpus = 3;
  double reported = run.details.get(pme_wait_percent).value_or(0) / 100;
  // It is an average over some steps, and the table has the whole wait.
  if (waits_for_pme(run) && run.routine("Wait + Recv. PME F") != nullptr)
    reported = share_of(run, "Wait + Recv. PME F");
  if (!run.details.holds(pme_on_gpu)) return reported;
  if (run.details.has(facts::ranks_per_gpu)) return 0;
  if (waits_for_pme(run)) return reported;
  const double idle = share_of(run, "PME wait for PP *");
  return run.details.has(pme_has_own_gpu) && run.gpus > 1 && run.gpus <= few_gpus &&
                 idle > mostly_idle
             ? idle / static_cast<double>(*run.gpus)
             : 0;
}

void find_imbalance(Run& run) {
  const double share =
      std::max(run.details.get(domain_wait_percent).value_or(0) / 100, pme_imbalance(run));
  if (run.wall_s && share > 0)
    run.details.set(facts::imbalance_s, std::min(share, 1.0) * *run.wall_s);
}

}  // namespace

void describe(Run& run) {
  for (Routine& routine : run.routines) {
    if (routine.parent.ends_with('*')) routine.details.set(facts::routine::runs_beside, true);
  }
}

void interpret(Run& run) {
  apply_traits(run, traits);
  separate_timelines(run);
  if (const Count steps = timed_steps(run); steps > 0 && run.wall_s)
    run.parameters[keys::steps.name] = *steps;
  if (run.device == Device::gpu) {
    for_routines(
        run, {"Launch GPU ops.", "Launch PP GPU ops.", "Launch PME GPU ops."},
        [](Routine& routine) { routine.details.set(facts::routine::launches_work, true); });
    infer_offloads(run);
    read_exchanges(run);
    find_host_work(run);
    find_gpu_contention(run);
  }
  find_imbalance(run);
  if (run.wall_s && !run.resolution_s) run.resolution_s = 0.001;
  run.details.set(facts::atoms_to_fill_a_gpu, 25'000);
  describe_work(run, {"atoms", "integrator", "coulombtype", "rcoulomb", "rvdw", "free_energy"},
                {"atoms", "integrator", "coulombtype"}, {"dt"});
}

}  // namespace gpugap::gromacs
