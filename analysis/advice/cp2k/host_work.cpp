#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "advice/best_first.hpp"
#include "advice/cp2k/remedies.hpp"

namespace gpugap::cp2k {
namespace {

using namespace setting;

bool is_functional(const Routine& routine) {
  return routine.name.ends_with("_lda_eval") || routine.name.ends_with("_lsd_eval") ||
         routine.name == "xc_functional_eval";
}
bool is_coupling(const Routine& routine) { return routine.name.starts_with("qmmm_"); }
bool is_host_fft(const Routine& routine) { return routine.kind == Kind::fft; }
/// A small matrix gains nothing from a GPU.
bool is_large(const Routine& routine) {
  return routine.wall_s >= 0.5 * static_cast<double>(routine.calls.value_or(1));
}
bool is_large_diagonalisation(const Routine& routine) {
  return routine.kind == Kind::eigensolver && routine.name.starts_with("cp_fm_") &&
         is_large(routine);
}
bool is_large_cholesky(const Routine& routine) {
  return (routine.name == "cp_fm_cholesky_decompose" || routine.name == "cp_fm_cholesky_invert") &&
         is_large(routine);
}
bool is_poorly_threaded(const Routine& routine) {
  return !is_exact_exchange(routine) && !is_functional(routine) && !is_grid_kernel(routine);
}

double host_share(const Run& run, bool (*qualifies)(const Routine&)) {
  return self_share(run, [&](const Routine& routine) {
    return routine.place == Place::host && qualifies(routine);
  });
}

/// With a margin, since the ranks' shares differ. Absent if the nodes are known not to have it.
Count memory_for_integrals(const Run& run) {
  constexpr double margin = 1.2, step_mib = 100, usable = 0.7, far_too_much_mib = 1e9;
  const auto needs = run.details.get(hfx_needs_mib);
  if (!(needs < far_too_much_mib && run.details.get(hfx_recomputed) > 0.1)) return std::nullopt;
  const double mib = std::ceil(margin * needs.value_or(0) / step_mib) * step_mib;
  const std::int64_t per_node = run.ranks && run.nodes ? *run.ranks / *run.nodes : 1;
  const auto node_mib = run.details.get(node_memory_mib);
  if (!needs || (node_mib && mib * static_cast<double>(per_node) > usable * *node_mib))
    return std::nullopt;
  return std::llround(mib);
}

Advice store_integrals(const Run& run) {
  const Count mib = memory_for_integrals(run);
  if (!mib) return {};
  return {fmt::format("Put \"MAX_MEMORY {}\" into &HF's &MEMORY, if each rank can have that many "
                      "MiB: {:.0f}% of the integrals are now computed again in each SCF step.",
                      *mib, 100 * *run.details.get(hfx_recomputed)),
          {input_key("HF/MEMORY/MAX_MEMORY", *mib)}};
}

bool libgint_could_serve(const Run& run) {
  return run.details.get(hfx_is_truncated) != false &&
         run.details.get(facts::gpu_vendor) != amd_gpu && run.details.get(hfx_library) != "libGint";
}

Advice use_libgint(const Run& run) {
  if (!libgint_could_serve(run) || !has_flag(run, "libGint")) return {};
  return {
      "Put \"HFX_LIBRARY libGint\" into &HF, which computes the exchange on the GPU. Its forces "
      "stay on the host.",
      {input_key(hfx_key, "libGint")}};
}

Advice build_with_libgint(const Run& run) {
  if (!libgint_could_serve(run) || has_flag(run, "libGint")) return {};
  return Advice().add(fmt::format(
      "{} with libGint can compute the exchange on NVIDIA GPUs, for the truncated Coulomb "
      "potential.",
      is_at_least(run, 2026, 2) && !run.version.empty() ? "A build" : "From 2026.2, a build"));
}

Advice use_admm(const Run& run) {
  if (run.details.holds(uses_admm)) return {};
  return "Unless the input has it, &AUXILIARY_DENSITY_MATRIX_METHOD gives the exchange a smaller "
         "basis, and changes the result slightly.";
}

Advice move_grid_to_gpu(const Run& run) {
  if (has_flag(run, "offload_opencl")) return {};
  if (run.details.has(build_flags) && !is_built_with_gpu_grid(run))
    return "Use a build with the grid's GPU back end: this one has none.";
  return choose_grid("AUTO", "which uses the GPU, unless the grid was slower there");
}

Advice prefer(const char* key, const char* library, const char* work) {
  return {fmt::format("Put \"{} {}\" into &GLOBAL, which does the {} on the GPU.",
                      split(key, '/').back(), library, work),
          {input_key(key, library)}};
}

Advice move_diagonalisation(const Run& run) {
  const std::string used = lower_case(run.details.get(diag_library).value_or(""));
  if (used == "dlaf" || used == "cusolver" || (used == "elpa" && is_built_with_gpu_elpa(run)))
    return {};
  if (is_built_with_gpu_elpa(run)) return prefer(diag_key, "ELPA", "diagonalisation");
  if (has_flag(run, "dlaf")) return prefer(diag_key, "DLAF", "diagonalisation");
  if (has_flag(run, "cusolvermp")) return prefer(diag_key, "cuSOLVER", "diagonalisation");
  return "Use a build with an eigensolver for GPUs: ELPA's GPU kernels, DLA-Future or cuSOLVERMp.";
}

Advice move_cholesky(const Run& run) {
  const auto used = run.details.get(cholesky_library);
  if (!used || used == "DLAF" || !has_flag(run, "dlaf")) return {};
  return prefer(cholesky_key, "DLAF", "Cholesky steps");
}

Advice more_cores(const Run& run) {
  if (run.threads == 1 && run.details.holds(lacks_openmp))
    return "This build has no OpenMP. If the nodes have idle cores, give them threads of "
           "cp2k.psmp.";
  if (run.threads == 1) {
    return {
        "Each rank has one thread. If the nodes have idle cores, set OMP_NUM_THREADS to a node's "
        "cores divided by its ranks.",
        {more(Layout::threads)}};
  }
  return "That work bounds what GPUs can gain here. Compare with a run on CPU nodes, which often "
         "have more cores.";
}

/// By the share of the run that each can shorten.
std::vector<Advice> host_remedies(const Run& run) {
  constexpr double worth_fixing = 0.1;
  const double exchange = host_share(run, is_exact_exchange);
  const double poorly_threaded = host_share(run, is_poorly_threaded);
  // Once MPI takes a real share, more ranks lose there what they gain.
  const bool ranks_help = poorly_threaded > exchange && mpi_share(run) <= 0.15;
  std::vector<std::pair<double, Advice>> weighed{
      {exchange, store_integrals(run)},
      {exchange, use_libgint(run)},
      {host_share(run, is_grid_kernel), move_grid_to_gpu(run)},
      {host_share(run, is_large_diagonalisation), move_diagonalisation(run)},
      {host_share(run, is_large_cholesky), move_cholesky(run)},
      // It shortens that work by a part only.
      {ranks_help ? poorly_threaded / 2 : 0, more_ranks(run)}};
  std::ranges::stable_sort(weighed, std::greater(), &std::pair<double, Advice>::first);
  std::vector<Advice> remedies;
  const bool has_a_core_per_gpu = run.threads == 1 && run.ranks && run.ranks == run.gpus;
  if (has_a_core_per_gpu) remedies.push_back(more_cores(run));
  for (const auto& [share, advice] : weighed) {
    if (share >= worth_fixing) remedies.push_back(advice);
  }
  if (!has_a_core_per_gpu) remedies.push_back(more_cores(run));
  if (exchange >= worth_fixing) {
    remedies.push_back(use_admm(run));
    remedies.push_back(build_with_libgint(run));
  }
  if (host_share(run, is_host_fft) >= worth_fixing && !has_flag(run, "offload_opencl"))
    remedies.emplace_back("FFTs on the GPU are a build option, though not always a faster one.");
  return remedies;
}

}  // namespace

/// The fast back end on the host was renamed.
std::string host_backend(const Run& run) { return is_at_least(run, 2023, 2) ? "CPU" : "REF"; }

Advice choose_grid(const std::string& backend, std::string_view purpose) {
  return {
      fmt::format(R"(Put the three lines "&GRID", "BACKEND {}" and "&END GRID" into &GLOBAL, {}.)",
                  backend, purpose),
      {input_key(grid_key, backend)}};
}

/// Here the CPU run has shown that ranks are what the work needs.
CodeAdvice on_few_cores(const Run& run) {
  return best_first("", {more_ranks(run), more_cores(run)});
}

CodeAdvice on_host_work(const Run& run) {
  constexpr double worth_naming = 0.05;
  Names unported;
  if (host_share(run, is_coupling) > worth_naming) unported.emplace_back("the QM/MM coupling");
  if (host_share(run, is_functional) > worth_naming) unported.emplace_back("the functional");
  if (host_share(run, is_exact_exchange) > worth_naming && !has_flag(run, "libGint"))
    unported.emplace_back("libint's exact exchange");
  CodeAdvice advice = best_first("", host_remedies(run));
  if (!unported.empty()) advice.cause = "There is no GPU code for " + join(unported, " or ") + ".";
  return advice;
}

void remark_on_integrals(const Run& run, Names& list) {
  const Count mib = memory_for_integrals(run);
  if (!mib || self_share(run, is_exact_exchange) < 0.2) return;
  list.push_back(fmt::format(
      "computes {:.0f}% of its exchange integrals again in each SCF step; \"MAX_MEMORY {}\" in "
      "&HF's &MEMORY would store them, memory allowing",
      100 * *run.details.get(hfx_recomputed), *mib));
}

}  // namespace gpugap::cp2k
