#include <fmt/format.h>

#include "advice/lammps/parts.hpp"
#include "advice/mps.hpp"

namespace gpugap::lammps {
namespace {

CodeAdvice on_host_work(const Run& run) {
  return uses_kokkos(run) ? on_kokkos_host_work(run) : on_gpu_package_host_work(run);
}

CodeAdvice on_few_cores(const Run& run) {
  if (uses_kokkos(run)) {
    return {.advice = Advice("Run more ranks on each GPU, so that more cores share that work.",
                             {setting::more(setting::Layout::ranks_per_gpu)})
                          .append(start_mps(run)),
            .is_expected = is_asynchronous(run) && !is_on_host(run, "Pair")};
  }
  return best_first("", {more_ranks_per_gpu(run), switch_to_kokkos(run)});
}

CodeAdvice on_exchange(const Run& run) {
  if (run.device == Device::cpu) return on_cpu_exchange(run);
  return uses_kokkos(run) ? on_kokkos_exchange(run) : on_gpu_package_exchange(run);
}

CodeAdvice on_small_calls(const Run& run) {
  CodeAdvice advice =
      best_first("", {use_fewer_gpus(run),
                      Advice("Run several such jobs on each GPU at once, or this one on CPUs.")
                          .add(start_mps(run).text())});
  advice.symptom_of = {"gpu_oversubscribed"};
  return advice;
}

CodeAdvice on_rebuilds(const Run& run) {
  return {fmt::format("With check no, it built the neighbour lists {} times in {} steps.",
                      run.details.get(list_builds).value_or(0),
                      run.parameters.get(keys::steps).value_or(0)),
          {"Just before the run command, add the line \"neigh_modify check yes\".",
           {setting::input_key("neigh_modify", "check yes")}}};
}

/// Kspace also holds the wait for slower ranks, so its quickest rank counts.
bool is_heavy_in_kspace(const Run& run) {
  const Routine* kspace = run.routine("Kspace");
  if (kspace == nullptr || run.device != Device::cpu || !run.is_timed()) return false;
  const double share = kspace->details.get(min_s).value_or(0) / *run.wall_s;
  return share > 0.5 && share > 2 * share_of(run, "Pair");
}

Names remarks(const Run& run) {
  Names list;
  if (is_asynchronous(run) && run.is_timed() && !run.routines.empty()) {
    const bool is_amd = run.details.get(facts::gpu_vendor) == amd_gpu;
    list.push_back(std::string("uses KOKKOS, whose launches are asynchronous unless ") +
                   (is_amd ? "HIP" : "CUDA") +
                   "_LAUNCH_BLOCKING=1, which the log does not show. The total is right, but a "
                   "kernel's time may be in a later row, such as Comm or Modify");
  }
  if (run.is_timed() && !run.gpus && run.ranks > 2 && would_oversubscribe_a_gpu(run)) {
    list.emplace_back(
        "has too little work for its ranks if more than two share a GPU. Only the screen output "
        "says how many do");
  }
  if (run.details.get(facts::gpu_aware_mpi) == false)
    list.emplace_back("has GPU-aware MPI turned off, so its ranks exchange atoms through the host");
  if (is_heavy_in_kspace(run)) {
    list.push_back(
        fmt::format("spends {:.0f}% of its time in Kspace. A longer Coulomb cutoff moves work from "
                    "there to Pair at the same accuracy, and is likely to be faster",
                    100 * share_of(run, "Kspace")));
  }
  return list;
}

}  // namespace

Advisor advisor() {
  return {.code = code_name,
          .on = {{"host_fallback", on_host_work},
                 {"too_few_host_cores", on_few_cores},
                 {"exchange_bound", on_exchange},
                 {"load_imbalance", on_imbalance},
                 {"small_calls", on_small_calls},
                 {"host_device_traffic", on_copies},
                 {"gpu_oversubscribed", on_shared_gpu},
                 {"cpu_oversubscribed", on_shared_cores},
                 {"threads_idle", on_idle_threads},
                 {"slow_algorithm", on_slow_lists},
                 {"needless_rebuilds", on_rebuilds}},
          .remarks = remarks,
          .in_force = in_force,
          .corrected = corrected};
}

}  // namespace gpugap::lammps
