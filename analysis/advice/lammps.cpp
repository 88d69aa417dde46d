#include "codes/lammps.hpp"

#include "codes/shares.hpp"
#include "findings/advisor.hpp"
#include "results/facts.hpp"
#include "support/text.hpp"

// What the manual's pages on the GPU and KOKKOS packages say can be done.
namespace gpugap::lammps {
namespace {

using namespace setting;

bool uses_kokkos(const Run& run) { return run.details.get(package) == "KOKKOS"; }
bool is_asynchronous(const Run& run) { return run.details.has(facts::timers_are_asynchronous); }

CodeAdvice on_kokkos_host_work(const Run& run) {
  Names causes;
  Advice advice;
  if (is_on_host(run, "Pair")) {
    causes.emplace_back("The pair style's neighbour list is not on the device.");
    advice.add("Add {}, and use a pair style that has a /kk version.", {flag("-sf", "kk")});
  }
  if (is_on_host(run, "Kspace")) {
    advice.add("Use kspace_style pppm/kk, built with the GPU's FFT library.",
               {input_key("kspace_style", "pppm/kk")});
  }
  if (is_on_host(run, "Modify")) {
    const auto fixes = run.details.get(host_fixes);
    causes.push_back((fixes
                          ? "It is inferred that fix " + join(*fixes, ", ") + " has no GPU version"
                          : std::string("LAMMPS warns of a fix that does not work on the device")) +
                     ", so the atoms are copied to the host and back.");
    advice.add(
        "Use fixes that have a /kk version, or the GPU package (-sf gpu) with several ranks per "
        "GPU.");
  }
  if (is_asynchronous(run) && !is_on_host(run, "Pair"))
    causes.emplace_back(
        "These rows include the wait for earlier kernels, so their times are upper bounds.");
  return {join(causes, " "), advice};
}

CodeAdvice on_gpu_package_host_work(const Run& run) {
  if (is_on_host(run, "Pair")) {
    return {"The pair style has no /gpu suffix.",
            {"Add {}, and use a pair style that has a /gpu version.", {flag("-sf", "gpu")}}};
  }
  Advice advice(
      "Run more ranks per GPU, or use KOKKOS (-k on g 1 -sf kk), which keeps all on the device.",
      {more(Layout::ranks_per_gpu)});
  if (is_on_host(run, "Kspace"))
    advice.add("A longer Coulomb cutoff moves work from Kspace to the GPU.");
  if (is_on_host(run, "Neigh"))
    advice.add("{} builds the lists on the GPU.", {flag("-pk", "gpu 0 neigh yes")});
  return {"The GPU package leaves bonds, fixes and k-space's FFTs on the host.", advice};
}

CodeAdvice on_host_work(const Run& run) {
  return uses_kokkos(run) ? on_kokkos_host_work(run) : on_gpu_package_host_work(run);
}

CodeAdvice on_few_cores(const Run& run) {
  return {.advice = {"Run more ranks per GPU, so that more cores share the host work.",
                     {more(Layout::ranks_per_gpu)}},
          .is_expected = is_asynchronous(run) && !is_on_host(run, "Pair")};
}

CodeAdvice on_exchange(const Run& run) {
  Advice advice;
  if (run.device == Device::cpu) {
    advice.add("Use fewer ranks, so that each has more atoms, or threads (-sf omp -pk omp N).",
               {fewer(Layout::ranks)});
  } else if (uses_kokkos(run)) {
    advice.add("Use fewer GPUs, so that each has more atoms, and a GPU-aware MPI ({}).",
               {flag("-pk", "kokkos gpu/aware on"), fewer(Layout::gpus)});
  } else {
    advice.add("Use fewer GPUs, so that each has more atoms.", {fewer(Layout::gpus)});
  }
  // Comm is where a rank waits, for its own kernels or for a slower rank.
  const double waiting = run.details.get(facts::imbalance_s).value_or(0) / *run.wall_s;
  return {.advice = advice,
          .is_expected = is_asynchronous(run) || waiting > share_of(run, "Comm") / 2};
}

CodeAdvice on_imbalance(const Run& run) {
  return {"The others wait for it in Comm, Kspace or Modify.",
          "Use balance or fix balance, with comm_style tiled and rcb if the atoms are clustered.",
          is_asynchronous(run)};
}

CodeAdvice on_small_calls(const Run& /*run*/) {
  return {.advice = {"Give each GPU more atoms: use fewer GPUs, or share one among several jobs "
                     "under NVIDIA MPS.",
                     {fewer(Layout::gpus)}}};
}

CodeAdvice on_copies(const Run& /*run*/) {
  return {"The GPU package copies positions and forces on every step.",
          {"Use KOKKOS ({} {}), which keeps the atoms on the device.",
           {flag("-k", "on g 1"), flag("-sf", "kk")}}};
}

/// The GPU package is meant to run several ranks on a GPU.
CodeAdvice on_shared_gpu(const Run& /*run*/) { return {.is_expected = true}; }

Names remarks(const Run& run) {
  Names list;
  if (is_asynchronous(run) && run.is_timed() && !run.routines.empty()) {
    list.emplace_back(
        "uses KOKKOS, whose launches are asynchronous unless CUDA_LAUNCH_BLOCKING=1, which the log "
        "does not show. The total is right, but a kernel's time may be in a later row, such as "
        "Comm or Modify");
  }
  if (run.details.get(facts::gpu_aware_mpi) == false)
    list.emplace_back("has GPU-aware MPI turned off, so its ranks exchange atoms through the host");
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
                 {"gpu_oversubscribed", on_shared_gpu}},
          .remarks = remarks};
}

}  // namespace gpugap::lammps
