#pragma once

#include "verdict/analysis.hpp"

namespace gpugap {

/// "12.3 mJ", "4.56 kJ", or "-".
std::string energy_cell(const Run& run);
/// "2 GPUs and all CPU sockets".
std::string energy_parts_of(const Run& run);

// Each is empty where no energy was measured.
std::string energy_in_words(const Run& run);
std::string energy_in_words(const Verdict& verdict);
/// What else the counters may hold.
std::string energy_caveats(const Run& run);

}  // namespace gpugap
