#pragma once

#include "backends/backend.hpp"
#include "platform/team.hpp"
#include "results/launch_survey.hpp"

namespace gpugap {

/// Call it before MPI starts.
MpiFacts look_at_mpi();

/// Collective. The survey is whole on rank 0 only.
LaunchSurvey survey_launch(Team& everyone, GpuProvider& provider, MpiFacts mpi);

}  // namespace gpugap
