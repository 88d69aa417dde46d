#pragma once

#include "results/facts.hpp"

namespace gpugap::lammps {

inline constexpr const char* code_name = "LAMMPS";

inline constexpr RunFact<std::string> package{"package", "",
                                              "the accelerator package: KOKKOS or GPU"};
inline constexpr RunFact<Names> host_fixes{"host_fixes", "", "the fixes that have no GPU version"};
inline constexpr RunFact<std::int64_t> summed_runs{"summed_runs", "",
                                                   "the runs that this one sums"};
inline constexpr RoutineFact<double> min_s{"min_s", "s", "the quickest rank's time"};
inline constexpr RoutineFact<double> max_s{"max_s", "s", "the slowest rank's time"};

}  // namespace gpugap::lammps
