#pragma once

#include "findings/rule.hpp"

// More ranks or threads than the hardware has room for.
namespace gpugap {

inline constexpr Limit twin_gain{
    0.15, Unit::share,
    "the least saving by the same case in a layout that is not crowded, if there is one"};

/// How the run's threads outnumber the hardware threads that they may run on, if they do.
std::optional<std::string> crowded_cpus(const Run& run);

/// The fastest run that differs from the subject only in its ranks and threads, and `has_room`.
const Run* fastest_twin(const Subject& subject, bool (*has_room)(const Run&));

/// Crowding is no loss in itself. A twin with room shows whether it was.
std::optional<Symptom> weighed_against(const Run& twin, const Subject& subject, Symptom symptom);

}  // namespace gpugap
