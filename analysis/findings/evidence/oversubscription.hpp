#pragma once

#include "findings/rule.hpp"

// More ranks or threads than the hardware has room for.
namespace gpugap {

inline constexpr Limit least_layout_gain{
    0.15, Unit::share,
    "minimum saving by a run of the same case without oversubscription, if there is one"};

/// How the run's threads outnumber the hardware threads that they may run on, if they do.
std::optional<std::string> oversubscribed_cpus(const Run& run);

/// The fastest run that differs from the subject only in its ranks and threads, and
/// `fits_hardware`.
const Run* fastest_other_layout(const Subject& subject, bool (*fits_hardware)(const Run&));

/// Oversubscription need not cost time. `other`, a run without it, shows whether it did.
std::optional<Symptom> weighed_against(const Run& other, const Subject& subject, Symptom symptom);

}  // namespace gpugap
