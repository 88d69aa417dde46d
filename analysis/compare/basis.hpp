#pragma once

#include <memory>
#include <optional>
#include <string>

#include "results/run.hpp"

// Puts runs on one footing. Each view is the run itself, unowned, where nothing needs to change.
namespace gpugap {

using RunView = std::shared_ptr<const Run>;

/// The lengths of two runs that are compared per step.
struct PerStep {
  std::string name;  ///< What the code calls a step.
  std::int64_t baseline_steps = 0, candidate_steps = 0;
};

/// Absent unless both are one program's, and count different numbers of steps.
std::optional<PerStep> lengths_if_different(const Run& baseline, const Run& candidate);

/// `run` as it would be with as many steps as `other` has.
RunView at_length_of(const Run& run, const Run& other);

/// A run whose times include their callees', with its self times as disjoint steps instead.
RunView own_times(const Run& run);

}  // namespace gpugap
