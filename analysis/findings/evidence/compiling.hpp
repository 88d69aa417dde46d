#pragma once

#include "findings/rule.hpp"

namespace gpugap {

inline constexpr CountLimit many_compilations{10, Unit::count,
                                              "minimum number of separate periods of compilation"};
inline constexpr Limit late_compilation{
    0.75, Unit::share,
    "the last compilation must end after this share of the run, not counting start-up and exit"};

/// The rows in which code is compiled at run time.
Routines compiling_in(const Subject& subject);
/// Whether that goes on, as against being done once at the start.
bool keeps_compiling(const Subject& subject);

}  // namespace gpugap
