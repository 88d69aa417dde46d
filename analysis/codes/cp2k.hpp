#pragma once

#include <algorithm>

#include "results/facts.hpp"
#include "results/run.hpp"
#include "support/text.hpp"

namespace gpugap::cp2k {

inline constexpr const char* code_name = "CP2K";

inline constexpr RunFact<bool> built_for_gpus{"built_for_gpus", "",
                                              "its flags name an offload back end"};
inline constexpr RunFact<bool> lacks_openmp{"lacks_openmp", "",
                                            "its cp2kflags do not begin with omp"};
inline constexpr RunFact<Names> build_flags{"build_flags", "",
                                            "those of its cp2kflags that decide where work runs"};
inline constexpr RunFact<bool> grid_on_gpu{"grid_on_gpu", "",
                                           "the grid's back end, where the log names it"};
inline constexpr RunFact<bool> dbcsr_on_gpu{"dbcsr_on_gpu", "", "DBCSR's GPU back end is enabled"};
inline constexpr RunFact<std::string> diag_library{"diag_library", "", "the preferred eigensolver"};
inline constexpr RunFact<std::string> cholesky_library{"cholesky_library", "",
                                                       "the preferred Cholesky decomposition"};
inline constexpr RunFact<double> node_memory_mib{"node_memory_mib", "MiB", "the first node's"};
inline constexpr RunFact<std::int64_t> scf_iterations{"scf_iterations", "", "over all its steps"};

// Exact exchange.
inline constexpr RunFact<std::string> hfx_library{"hfx_library", "", "libint or libGint"};
inline constexpr RunFact<bool> hfx_is_truncated{"hfx_is_truncated", "",
                                                "its potential is the truncated Coulomb one"};
inline constexpr RunFact<bool> uses_admm{"uses_admm", "", "the exchange has an auxiliary basis"};
inline constexpr RunFact<double> hfx_recomputed{
    "hfx_recomputed", "", "the share of the integrals that did not fit into MAX_MEMORY"};
inline constexpr RunFact<double> hfx_needs_mib{"hfx_needs_mib", "MiB",
                                               "what a rank would need to store them all"};

// What a table leaves out.
inline constexpr RunFact<bool> table_is_partial{"table_is_partial", "",
                                                "rows of its table may be missing"};
inline constexpr RunFact<bool> from_diff_script{"from_diff_script", "",
                                                "it is a column of diff_cp2k.py's report"};

inline constexpr RoutineFact<double> self_max_s{"self_max_s", "s", "the slowest rank's self time"};
inline constexpr RoutineFact<double> mean_s{"mean_s", "s", "its mean time, with its callees'"};

inline bool has_flag(const Run& run, std::string_view flag) {
  return std::ranges::count(run.details.get(build_flags).value_or(Names()), flag) > 0;
}

/// A release that is not known counts as a recent one.
inline bool is_at_least(const Run& run, std::int64_t major, std::int64_t minor) {
  const auto own = major_minor(run.version);
  return !own || *own >= MajorMinor(major, minor);
}

inline bool is_built_with_gpu_grid(const Run& run) {
  return has_flag(run, "grid_cuda") || has_flag(run, "grid_hip") ||
         ((has_flag(run, "offload_cuda") || has_flag(run, "offload_hip")) &&
          !has_flag(run, "no_offload_grid"));
}

/// Later releases have no flag for it: whether ELPA has GPU kernels is up to ELPA's own build.
inline bool is_built_with_gpu_elpa(const Run& run) {
  return has_flag(run, "elpa_nvidia_gpu") || has_flag(run, "elpa_amd_gpu") ||
         has_flag(run, "elpa_intel_gpu");
}

inline bool is_grid_kernel(const Routine& routine) {
  return routine.name == "grid_collocate_task_list" || routine.name == "grid_integrate_task_list";
}

}  // namespace gpugap::cp2k
