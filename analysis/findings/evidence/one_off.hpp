#pragma once

#include "findings/rule.hpp"

// What a traced program pays once, however long it then runs.
namespace gpugap {

struct OneOff {
  const Routine* routine;
  double seconds;
};

/// Largest first: its set-up, plans and first calls, and its own work before the GPU's begins.
/// Files, and what is compiled or planned repeatedly, have findings of their own.
std::vector<OneOff> one_off_costs(const Subject& subject);
double total_of(const std::vector<OneOff>& costs);
/// Beyond what the baseline pays, if there is one.
double one_off_loss(const Subject& subject);

}  // namespace gpugap
