#include "driver_main/driver_main.hpp"

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/version.hpp"
#include "driver/job.hpp"
#include "driver/stop.hpp"
#include "driver/survey_launch.hpp"
#include "platform/mpi_session.hpp"
#include "report/doctor.hpp"
#include "report/formats.hpp"
#include "sources/load.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {

namespace {

std::string describe_stop(const JobOutcome& outcome) {
  const std::string start = "stopped by " + outcome.stopped_by;
  if (outcome.runs.empty()) return start + " before any run had finished";
  return start + ", with " + counted(std::ssize(outcome.runs), "run") + " safe in " +
         outcome.output + "; --resume does the rest";
}

int run_case(const RunOptions& options, GpuProvider& gpus) {
  listen_for_stop();
  const EarlyPlan plan = plan_early(options);
  const MpiSession mpi(works_in_threads(plan));
  const auto everyone = Team::everyone();
  JobOutcome outcome = run_job(options, plan, *everyone, gpus);
  // No rank leaves before rank 0 has spoken: a launcher ends the job at the first failing exit.
  const auto failure = everyone->attempt([&] {
    if (everyone->all().rank() != 0) return;
    if (!outcome.error.empty()) return print_message(outcome.error);
    if (!outcome.stopped_by.empty()) return print_message(describe_stop(outcome));
    print_message("the results are in " + outcome.output);
    std::ranges::for_each(outcome.runs, describe);
    Analysis analysis = analyse(outcome.runs);
    analysis.gaps = outcome.gaps;
    print_result(format_analysis(analysis, "text", Detail::brief));
  });
  if (failure && everyone->all().rank() == 0) print_message(failure->message);
  return failure ? exit_run_failed : outcome.exit_status;
}

int run_doctor(const DoctorOptions& options, GpuProvider& gpus) {
  const MpiFacts before_mpi = look_at_mpi();
  const MpiSession mpi(false);
  const auto everyone = Team::everyone();
  const bool speaks = everyone->all().rank() == 0;
  bool has_problems = false;
  const auto failure = everyone->attempt([&] {
    const LaunchSurvey survey = survey_launch(*everyone, gpus, before_mpi);
    if (!speaks) return;
    const LaunchAnalysis analysis = analyse(survey);
    has_problems = analysis.problems() > 0;
    print_result(format_doctor(analysis, build_options(), options.format));
  });
  if (failure && speaks) print_message(failure->message);
  if (failure) return exit_run_failed;
  // Only rank 0 knows, and a launcher passes on any rank's failure.
  return options.fail_on_problem && has_problems ? exit_gate : exit_ok;
}

}  // namespace

int driver_main(int argc, char** argv, GpuProvider& gpus) {
  return dispatch(
      {run_command([&](const RunOptions& options) { return run_case(options, gpus); }),
       doctor_command([&](const DoctorOptions& options) { return run_doctor(options, gpus); })},
      {argc, argv});
}

}  // namespace gpugap
