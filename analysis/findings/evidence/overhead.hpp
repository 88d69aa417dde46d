#pragma once

#include "findings/rule.hpp"

// Time that goes into moving data or preparing work.
namespace gpugap {

inline constexpr CountLimit several_calls{10, Unit::count,
                                          "minimum number of repeated calls in a log or trace"};

inline constexpr const char* time_were_eliminated = "that time were eliminated";

/// The first few, with their times and calls.
std::string list_of(const Subject& subject, const Routines& routines);
/// A sentence with a blank before it, or nothing.
std::string called_from(const Routines& routines);

/// The time in `routines`, costliest first, if it is that share of the run. `what` is continued
/// "12% of the time". `further_s` is its time outside those routines.
std::optional<Symptom> overhead(const Subject& subject, const Routines& routines,
                                double least_share, std::string_view what, double further_s = 0);

/// The overhead of work that is needed only once. In a loop that is all of it, and `what_takes`
/// says so. In a whole program it is the calls that count as repeats, and `repeats_are` follows
/// their number.
std::optional<Symptom> repeated_overhead(const Subject& subject, Kind kind, double least_share,
                                         std::string_view what_takes, std::string_view repeats_are);

/// Of the calls that count as repeats, with their release.
double repeated_seconds(const Routines& calls);

inline constexpr CountLimit many_calls{1000, Unit::count, "minimum number of short calls"};
inline constexpr Limit short_calls_share{
    0.3, Unit::share,
    "in a log with no CPU run to compare with, minimum share of the run in short calls"};

}  // namespace gpugap
