#pragma once

#include "findings/rule.hpp"

// Time that goes into moving data or preparing work.
namespace gpugap {

inline constexpr CountLimit several_calls{10, Unit::count,
                                          "the fewest repeats that count, in a whole program"};

/// The time in `routines`, costliest first, if it is that share of the run. `what` is continued
/// "12% of the time".
std::optional<Symptom> overhead(const Subject& subject, const Routines& routines,
                                double least_share, std::string_view what);

/// The overhead of a kind that once would serve for. In a loop that is all of it, and `what_takes`
/// says so. In a whole program it is the calls that count as repeats, and `repeats_are` follows
/// their number.
std::optional<Symptom> repeated_overhead(const Subject& subject, Kind kind, double least_share,
                                         std::string_view what_takes, std::string_view repeats_are);

inline constexpr CountLimit many_calls{1000, Unit::count, "the fewest calls of one routine"};
inline constexpr Limit short_calls_share{
    0.3, Unit::share, "the least share of the run in short calls, without a loss against the CPU"};

/// Whether it is called many times, and each call has less than that on the GPU.
bool is_shorter_than(const Routine& call, double seconds);

/// The overhead of such calls, if they hold much of the run, or much of what it loses to the CPU.
std::optional<Symptom> short_call_overhead(const Subject& subject, const Routines& calls,
                                           std::string_view what);

}  // namespace gpugap
