#pragma once

#include "findings/advisor.hpp"
#include "results/launch_survey.hpp"

namespace gpugap {

/// Signs that a run is not at its best, too weak for a finding. Each continues "RUN ...".
Names remarks_on(const Run& run, const Advisor& advisor);

/// What the record does not let gpugap check.
Names unchecked_in(const Run& run);
Names unchecked_in(const LaunchSurvey& survey);

/// Whether other processes kept its threads from their cores for a real share of its time.
bool lost_cpu_time(const Run& run);

}  // namespace gpugap
