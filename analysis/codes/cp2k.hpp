#pragma once

#include "results/facts.hpp"

namespace gpugap::cp2k {

inline constexpr const char* code_name = "CP2K";

inline constexpr RunFact<bool> built_for_gpus{"built_for_gpus", "",
                                              "its flags name an offload back end"};
inline constexpr RunFact<std::int64_t> scf_iterations{"scf_iterations", "", "over all its steps"};
inline constexpr RoutineFact<double> self_max_s{"self_max_s", "s", "the slowest rank's self time"};
inline constexpr RoutineFact<double> mean_s{"mean_s", "s", "its mean time, with its callees'"};

}  // namespace gpugap::cp2k
