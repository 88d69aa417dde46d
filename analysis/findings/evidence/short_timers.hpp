#pragma once

#include "findings/rule.hpp"

namespace gpugap {

inline constexpr Limit short_timed_call_s{0.5e-3, Unit::seconds,
                                          "is short for a call of a program's own routine, which "
                                          "launches tens of kernels and waits for them"};
inline constexpr Limit short_call_slowdown{1.5, Unit::factor,
                                           "the CPU run's time must such a call take on the GPU"};

/// The innermost timers of a whole program, whose calls are too short for a GPU.
std::optional<Symptom> short_timed_calls(const Subject& subject);

}  // namespace gpugap
