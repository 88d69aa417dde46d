#pragma once

#include "results/facts.hpp"
#include "results/run.hpp"

// Quantum ESPRESSO: pw.x, ph.x and their kin.
namespace gpugap::qe {

inline constexpr const char* code_name = "Quantum ESPRESSO";

inline constexpr RunFact<bool> has_mpi{"mpi", "", "it was built with MPI"};
inline constexpr RunFact<bool> has_openmp{"openmp", "", "it was built with OpenMP"};
inline constexpr RunFact<bool> converged{"converged", "", "it reached its threshold"};
inline constexpr RunFact<std::int64_t> visible_gpus{"visible_gpus", "",
                                                    "the GPUs that a rank sees"};
inline constexpr RunFact<bool> uses_sirius{"sirius", "", "the library SIRIUS did its work"};
inline constexpr RunFact<std::string> input_file{"input_file", "", "the file that it read"};
inline constexpr RunFact<std::int64_t> diagonalising_ranks{
    "diagonalising_ranks", "", "the ranks of a pool that share a diagonalisation (-nd)"};
inline constexpr RunFact<bool> uses_elpa{"elpa", "", "they use ELPA, which may run on GPUs"};
inline constexpr RunFact<std::int64_t> images{"images", "", "its images (-ni)"};
inline constexpr RunFact<std::int64_t> band_groups{"band_groups", "", "its band groups (-nb)"};
inline constexpr RunFact<std::int64_t> task_groups{"task_groups", "", "its task groups (-nt)"};
inline constexpr RunFact<double> rank_memory_bytes{"rank_memory_bytes", "B",
                                                   "its estimate of a rank's memory"};
inline constexpr RunFact<double> node_memory_bytes{"node_memory_bytes", "B",
                                                   "what was free on its first node"};

namespace input {

inline constexpr Parameter<std::int64_t> bands{"bands", "the Kohn-Sham states"};
inline constexpr Parameter<std::int64_t> kpoints{"kpoints", "the k-points, of one spin"};
inline constexpr Parameter<bool> gamma{"gamma", "it uses the gamma-point algorithms"};
inline constexpr Parameter<std::string> spin{"spin", "none, collinear or noncollinear"};
inline constexpr Parameter<std::string> functional{"functional", "its name, as printed"};
inline constexpr Parameter<Integers> functional_id{"functional_id", "its indices"};
inline constexpr Parameter<Integers> smooth_grid{"smooth_grid", "the wave functions' FFT grid"};

}  // namespace input

/// 7.2 is 702. For a log that prints no version, the oldest that its clocks allow.
int release_of(const Run& run);

bool has_nonlocal_functional(const Run& run);

/// The k-points to distribute over pools: a spin-polarised run has each twice. 0 if unknown.
std::int64_t shareable_kpoints(const Run& run);

}  // namespace gpugap::qe
