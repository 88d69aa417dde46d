#pragma once

#include "advice/best_first.hpp"
#include "codes/lammps.hpp"
#include "codes/lammps_styles.hpp"
#include "codes/shares.hpp"
#include "findings/advisor.hpp"

// The advice follows the manual's pages on the GPU, KOKKOS and OPENMP packages, and on balancing.
namespace gpugap::lammps {

inline bool uses_kokkos(const Run& run) { return run.details.get(package) == "KOKKOS"; }
inline bool is_asynchronous(const Run& run) {
  return run.details.has(facts::timers_are_asynchronous);
}
/// Whether it is of that date or later. A log without a version is taken to be recent.
inline bool is_since(const Run& run, int date) {
  return release_date(run.version) == 0 || release_date(run.version) >= date;
}
/// Whether its package command has the option pair/only.
inline bool has_pair_only(const Run& run) { return is_since(run, 20201224); }

inline std::optional<double> atoms_on_a_rank(const Run& run) {
  const Count atoms = run.parameters.get(keys::atoms);
  if (!atoms || !run.ranks) return run.details.get(atoms_per_rank);
  return static_cast<double>(*atoms) / static_cast<double>(*run.ranks);
}
/// What the slowest rank makes the others wait, as a share of the run.
inline double waiting_share(const Run& run) {
  return run.details.get(facts::imbalance_s).value_or(0) / *run.wall_s;
}
/// False if the log does not tell.
inline bool has_even_work(const Run& run) {
  constexpr double even = 1.1;
  return run.details.has(atom_imbalance) && run.details.get(atom_imbalance) < even &&
         run.details.get(pair_imbalance) < even;
}

// cores.cpp
CodeAdvice on_idle_threads(const Run& run);
CodeAdvice on_shared_cores(const Run& run);
CodeAdvice on_cpu_exchange(const Run& run);

// balance.cpp
CodeAdvice on_imbalance(const Run& run);

// gpu_package.cpp
/// Its ranks would lose more by time-slicing a GPU than they gain in sharing the host's work.
bool would_oversubscribe_a_gpu(const Run& run);
/// And the log shows that several do share one.
bool oversubscribes_its_gpus(const Run& run);
CodeAdvice on_shared_gpu(const Run& run);
CodeAdvice on_gpu_package_host_work(const Run& run);
CodeAdvice on_gpu_package_exchange(const Run& run);
CodeAdvice on_copies(const Run& run);
/// Empty if a GPU has enough ranks, or they would have too few atoms.
Advice more_ranks_per_gpu(const Run& run);

// kokkos.cpp
CodeAdvice on_kokkos_host_work(const Run& run);
CodeAdvice on_kokkos_exchange(const Run& run);
CodeAdvice on_slow_lists(const Run& run);
/// Empty if a style would stay on the host.
Advice switch_to_kokkos(const Run& run);
/// Empty unless the log shows that it is off.
Advice use_gpu_aware_mpi(const Run& run);

// launch.cpp
/// Empty on one GPU.
Advice use_fewer_gpus(const Run& run);
Settings in_force(const Run& run);
std::string corrected(const Run& run, const Settings& settings);

}  // namespace gpugap::lammps
