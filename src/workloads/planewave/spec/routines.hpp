#pragma once

#include <string>
#include <vector>

#include "results/run.hpp"

namespace gpugap::planewave {

/// pw.x's routines, parents first. At gamma the solver's names start with r in place of c.
std::vector<Routine> routine_tree(bool gamma);

/// Whether `on_host` names the routine or one that calls it. Either spelling of the solver counts.
bool is_on_host(const Parameters& parameters, const std::string& routine);

/// The bands that go into one call of the FFT, as in pw.x: 16 on a GPU, and one in the CPU's cache.
inline std::int64_t transforms_per_call(bool gpu) { return gpu ? 16 : 1; }

}  // namespace gpugap::planewave
