#pragma once

#include "sources/source.hpp"
#include "survey/output.hpp"
#include "verdict/analysis.hpp"

namespace gpugap::survey {

/// One for each job, since a results file may hold many imported logs.
std::vector<Output> summarise(const FoundFile& file, Contents contents);

/// A run and its remedies, which is all that its diagnosis needs.
Runs with_remedies(const Runs& runs, std::size_t index);

/// Fills in the first finding, its cause and its action.
void copy_diagnosis(Judgement& judgement, const std::vector<Finding>& findings,
                    const Answer& answer);

}  // namespace gpugap::survey
