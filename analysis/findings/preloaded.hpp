#pragma once

#include "findings/rule.hpp"

// Findings that `gpugap fix` can fix without a change to the program.
namespace gpugap {

/// The fix that sees the calls of this symptom. Empty if there is none.
Advice offer_of_a_fix(const Rule& rule, const Subject& subject, const Symptom& symptom);

bool has_a_fix(const Settings& settings);

/// What a tried fix showed. `in_the_source` is the remedy that it stands in for.
Finding::Fix tried_fix(const Advice& offer, const Symptom& symptom, const Measured& measured,
                       Finding::Fix in_the_source);

}  // namespace gpugap
