#pragma once

#include "results/facts.hpp"

namespace gpugap::vasp {

inline constexpr const char* code_name = "VASP";

namespace input {

inline constexpr Parameter<std::int64_t> kpoints{"kpoints", "the irreducible k-points"};

}  // namespace input
}  // namespace gpugap::vasp
