#pragma once

#include "findings/advisor.hpp"
#include "findings/finding.hpp"
#include "findings/related_logs.hpp"
#include "results/launch_survey.hpp"

namespace gpugap {

/// In the order of ranked(). `baseline` may be null. `all` holds the run's remedies.
std::vector<Finding> diagnose(const Run& run, const Run* baseline, const Runs& all,
                              const Advisor& advisor, const RelatedLogs& logs = {});

/// The problems first.
std::vector<LaunchFinding> diagnose(const LaunchSurvey& survey);

}  // namespace gpugap
