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

namespace input {

inline constexpr Parameter<std::int64_t> bands{"bands", "the Kohn-Sham states"};
inline constexpr Parameter<std::int64_t> kpoints{"kpoints", "the k-points, of one spin"};
inline constexpr Parameter<bool> gamma{"gamma", "it uses the gamma-point algorithms"};
inline constexpr Parameter<std::string> spin{"spin", "none, collinear or noncollinear"};
inline constexpr Parameter<std::string> functional{"functional", "its name, as printed"};
inline constexpr Parameter<Integers> functional_id{"functional_id", "its indices"};

}  // namespace input

/// 7.2 is 702. For a log that prints no version, the oldest that its clocks allow.
int release_of(const Run& run);

bool has_nonlocal_functional(const Run& run);

}  // namespace gpugap::qe
