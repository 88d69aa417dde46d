#pragma once

#include <cstdint>

namespace gpugap::sampler {

inline constexpr double shortest_period_s = 0.004;

/// The first time after `now_ns` to look at, with about `period_s` between looks.
///
/// The times are random, but the same for all ranks, and those of a longer period are among those
/// of a shorter. Ranks that wait for each other then lose one interruption, not one for each rank.
std::uint64_t next_look_ns(std::uint64_t now_ns, double period_s);

}  // namespace gpugap::sampler
