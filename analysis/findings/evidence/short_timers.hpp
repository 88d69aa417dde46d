#pragma once

#include "findings/rule.hpp"

namespace gpugap {

inline constexpr Limit short_timed_call_s{0.5e-3, Unit::seconds,
                                          "in a log, maximum time of a short call; a routine "
                                          "launches tens of kernels and waits for them"};
inline constexpr Limit short_blas_s{
    1e-3, Unit::seconds,
    "in a log, maximum time of a short call that multiplies matrices and waits for the result"};
inline constexpr Limit short_solve_s{
    5e-3, Unit::seconds,
    "in a log, maximum time of a short eigensolver call, which launches hundreds of kernels"};
inline constexpr CountLimit very_many_calls{
    10'000, Unit::count,
    "without a CPU run, minimum number of calls for the matrix and eigensolver limits to apply"};
inline constexpr Limit short_call_slowdown{
    1.5, Unit::factor, "in a log, minimum slowdown of a short call against the CPU run"};

/// The innermost timers of a whole program, whose calls are too short for a GPU.
std::optional<Symptom> short_timed_calls(const Subject& subject);

}  // namespace gpugap
