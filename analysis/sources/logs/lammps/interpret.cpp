#include <algorithm>

#include "codes/lammps.hpp"
#include "codes/lammps_styles.hpp"
#include "results/log_facts.hpp"
#include "sources/logs/lammps/setup.hpp"
#include "sources/logs/reading.hpp"
#include "support/text.hpp"

// What each row means under each accelerator package.
namespace gpugap::lammps {
namespace {

using Tasks = std::initializer_list<const char*>;

void set_place(Run& run, Tasks names, Place place) {
  for_routines(run, names, [&](Routine& task) { task.place = place; });
}

void set_threads(Run& run, Tasks names, std::int64_t threads) {
  for_routines(run, names, [&](Routine& task) {
    task.details.set(facts::routine::threads, static_cast<double>(threads));
  });
}

/// These options of the package pay only where there are too few atoms to fill the GPU.
void note_slow_lists(Run& run, const std::string& options) {
  const Count atoms = run.parameters.get(keys::atoms);
  if (!atoms || !run.ranks || *atoms / *run.ranks < 2 * atoms_for_a_gpu) return;
  if (contains(options, "neigh/thread on")) {
    run.details.set(facts::slow_method,
                    "It has neigh/thread on, which is meant for at most 16,000 atoms per GPU.");
  } else if (contains(options, "neigh half") && has_cheap_pairs(run)) {
    run.details.set(facts::slow_method,
                    "It has half neighbour lists, which need atomic additions on a GPU. For so "
                    "cheap a pair style, full lists are faster.");
  }
}

void place_kokkos(Run& run, const Setup& setup) {
  const Setup::System& system = setup.system;
  run.details.set(package, "KOKKOS");
  run.details.set(gpus_per_node, setup.kokkos_gpus);
  if (!setup.launches_block) run.details.set(facts::timers_are_asynchronous, true);
  if (setup.gpu_aware_mpi_off && run.ranks > 1) run.details.set(facts::gpu_aware_mpi, false);
  count_gpus(run, setup.kokkos_gpus);
  if (system.pair_on_device) {
    run.details.set(style_suffix, "kk");
    set_place(run, {"Pair"}, Place::device);
    note_slow_lists(run, setup.options);
  } else if (system.pair_listed && !run.details.holds(pair_has_own_runtime)) {
    for_routines(run, {"Pair", "Neigh"}, mark_movable);
  }
  if (system.kspace_on_host) for_routines(run, {"Kspace"}, mark_movable);
  if (!system.host_fixes.empty() || system.warned_of_host_fix)
    for_routines(run, {"Modify"}, mark_movable);
}

void describe_lists(Run& run, const Setup& setup) {
  constexpr int triclinic_lists_on_gpu = 20230802;
  const Setup::System& system = setup.system;
  // A list that is built on the GPU is not among those that LAMMPS prints.
  if (!system.lists_on_host && !system.pair_listed && !contains(setup.options, "neigh no")) return;
  run.details.set(lists_on_host, true);
  if (system.hybrid || system.pair_styles.size() > 1) {
    run.details.set(lists_need_host, "a hybrid pair style");
  } else if (system.excludes_pairs) {
    run.details.set(lists_need_host, "neigh_modify exclude");
  } else if (system.triclinic && release_date(setup.version) < triclinic_lists_on_gpu) {
    run.details.set(lists_need_host, "a triclinic box");
  }
}

void place_gpu_package(Run& run, const Setup& setup) {
  const Setup::System& system = setup.system;
  run.details.set(package, "GPU");
  run.details.set(style_suffix, "gpu");
  if (!setup.gpu.empty()) run.details.set(facts::gpu_model, setup.gpu);
  Scanner options(setup.options);
  const Count asked = options.take("gpu") ? options.integer() : std::nullopt;
  run.details.set(gpus_per_node, asked > 0 ? asked : setup.devices);
  if (const Count sharing = run.ranks == 1 || run.ranks <= asked ? 1 : setup.ranks_per_gpu;
      sharing > 0 && sharing <= run.ranks) {
    run.details.set(facts::ranks_per_gpu, sharing);
    run.gpus = (*run.ranks - 1) / *sharing + 1;
  }
  // Even pppm/gpu does its FFTs on the host.
  set_place(run, {"Bond", "Kspace", "Neigh", "Modify"}, Place::host);
  // Before 2015, the fixes were in Other.
  if (run.routine("Modify") == nullptr) set_place(run, {"Other"}, Place::host);
  if (system.kspace_on_device) run.details.set(kspace_is_accelerated, true);
  set_place(run, {"Pair"}, Place::device);
  // A rank waits for its own time slice in Pair, and for its neighbours' in Comm.
  for_routines(run, {"Pair", "Comm"},
               [](Routine& task) { task.details.set(facts::routine::waits_for_turns, true); });
  // A hybrid lists its parts without their suffixes.
  if (system.pair_listed && !system.pair_on_device && system.pair_styles.size() == 1 &&
      !system.hybrid && !run.details.holds(pair_has_own_runtime)) {
    for_routines(run, {"Pair"}, mark_movable);
    run.details.erase(style_suffix);
  }
  describe_lists(run, setup);
}

/// OMP_NUM_THREADS alone starts no threads: only the styles of a package use them.
void count_threads(Run& run, const Setup& setup) {
  constexpr double spinning_s = 0.25;  // What an idle OpenMP thread may burn before it sleeps.
  const std::string& suffix = setup.system.thread_suffix;
  if (!suffix.empty()) run.details.set(style_suffix, suffix);
  const Seconds cpu_s = run.details.get(facts::cpu_s);
  if (!run.threads || !cpu_s || !run.wall_s || run.details.holds(pair_has_own_runtime) ||
      run.details.has(facts::device_not_shown) || setup.uses_kokkos)
    return;
  const auto others = static_cast<double>(*run.threads - 1);
  if (!suffix.empty()) {
    set_threads(run, {"Pair", "Bond", "Neigh"}, *run.threads);
    set_threads(run, {"Comm", "Output", "Other"}, 1);
  } else if (*cpu_s <= 1.2 * *run.wall_s + others * spinning_s ||
             run.routine("Kspace") != nullptr) {
    // A threaded FFT library keeps its threads spinning, for a small part of Kspace.
    set_threads(run, {"Pair", "Bond", "Kspace", "Comm", "Output", "Modify", "Other"}, 1);
    if (!setup.uses_thread_package) set_threads(run, {"Neigh"}, 1);
  }
}

/// With the usual skin, a list holds for ten steps or more.
void count_needless_builds(Run& run) {
  constexpr std::int64_t usual_steps = 10;
  const Count builds = run.details.get(list_builds);
  const Count steps = run.parameters.get(keys::steps);
  if (run.details.get(checks_lists) != false || !steps ||
      !(builds > 2 * (*steps / usual_steps + 1)))
    return;
  const std::int64_t needless = *builds - *steps / usual_steps;
  for_routines(run, {"Neigh"}, [&](Routine& task) {
    task.details.set(facts::routine::repeat_calls, needless);
    task.details.set(facts::routine::repeat_s,
                     *task.wall_s * static_cast<double>(needless) / static_cast<double>(*builds));
  });
}

void describe_system(Run& run, const Setup& setup) {
  const Setup::System& system = setup.system;
  run.parameters = system.values.with(run.parameters);
  run.details.add(system.details);
  // Those parts of a hybrid that build their lists on the GPU are not listed.
  if (!system.pair_styles.empty() && !(system.hybrid && setup.uses_gpu_package)) {
    run.parameters["pair_style"] =
        join({system.pair_styles.begin(), system.pair_styles.end()}, " ");
  }
  if (std::ranges::any_of(system.pair_styles, has_own_runtime))
    run.details.set(pair_has_own_runtime, true);
  if (!std::ranges::all_of(system.pair_styles, is_self_contained))
    run.details.set(facts::may_hide_a_gpu, true);
  run.details.set(facts::atoms_to_fill_a_gpu, atoms_for_a_gpu);
  describe_work(run, {"task", "atoms", "pair_style", "long_range"}, {"atoms", "pair_style"},
                {"neighbor_cutoff", "kspace_style"});
}

void describe_gpu_run(Run& run, const Setup& setup) {
  if (!setup.vendor.empty()) run.details.set(facts::gpu_vendor, setup.vendor);
  if (!setup.options.empty()) run.details.set(package_options, setup.options);
  Names fixes;
  for (const auto& [id, style] : setup.system.host_fixes) {
    if (std::ranges::count(fixes, style) == 0) fixes.push_back(style);
  }
  if (!fixes.empty()) run.details.set(host_fixes, fixes);
  if (setup.kokkos_gpus > 0) return place_kokkos(run, setup);
  // With only --as-gpu to go by, the package is not known, nor what its rows mean.
  if (setup.uses_gpu_package) place_gpu_package(run, setup);
}

}  // namespace

void describe_run(Run& run, const Setup& setup, const LogReader& reader) {
  describe_system(run, setup);
  count_needless_builds(run);
  if (!setup.command.empty()) run.details.set(facts::command, setup.command);
  if (setup.kokkos_gpus > 0 || setup.uses_gpu_package) {
    run.device = Device::gpu;
  } else if (run.details.holds(pair_has_own_runtime)) {
    run.details.set(facts::device_not_shown,
                    "add --as-gpu: this pair style chooses its device by itself");
  } else if (!setup.kokkos_gpus && setup.version.empty()) {
    run.details.set(facts::device_not_shown, "give the log from its first line");
  } else if (!setup.kokkos_gpus && setup.uses_kokkos) {
    run.details.set(facts::device_not_shown, "add --as-gpu: this KOKKOS does not count its GPUs");
  }
  reader.settle_device(run);
  count_cores(run);
  if (run.device == Device::gpu) return describe_gpu_run(run, setup);
  count_threads(run, setup);
}

}  // namespace gpugap::lammps
