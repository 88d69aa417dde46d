#include "findings/evidence/host_work.hpp"

namespace gpugap::host_fallback {
namespace {

constexpr std::size_t most_named = 6;
constexpr double step_worth_naming = 0.01;
constexpr double split_worth_naming = 0.02;

std::string describe_steps(const Subject& subject, const HostWork& work) {
  Names parts;
  for (const HostPart& step : work.steps) {
    if (step.counted < step_worth_naming * subject.wall() && step.routine != work.chief().routine)
      continue;
    const Routine* counterpart =
        subject.against_cpu() ? subject.in_baseline(*step.routine) : nullptr;
    parts.push_back(fmt::format(
        "{} ({}, {} of the run{}){}", step.routine->name, format_seconds(step.seconds),
        subject.percent(step.seconds),
        counterpart == nullptr ? ""
                               : "; " + format_seconds(*counterpart->seconds()) + " in the CPU run",
        fewer_threads_in(subject, *step.routine)));
    if (parts.size() == most_named) break;
  }
  return parts.empty() ? "" : "On the host: " + join(parts, ", ") + ".";
}

std::string describe_split(const Subject& subject, const HostPart& part) {
  const Routine& routine = *part.routine;
  const double on_gpu = *routine.gpu_s / static_cast<double>(*routine.gpu_calls);
  std::string text = fmt::format(
      "Of {} {} calls only {} ran on the GPU. The other {} took {} on the host: {} each, against "
      "{} on the GPU{}.",
      *routine.calls, routine.name, *routine.gpu_calls, part.calls, format_seconds(part.seconds),
      format_seconds(part.per_call()), format_seconds(on_gpu),
      part.baseline_per_call ? " and " + format_seconds(*part.baseline_per_call) + " in the CPU run"
                             : "");
  const double saved = part.seconds - on_gpu * static_cast<double>(part.calls);
  if (saved > 0) {
    const double left = subject.wall() - saved;
    text += fmt::format(" Moving them all to the GPU would still leave about {}.",
                        left >= 100 ? fmt::format("{:.0f} s", left) : format_seconds(left));
  }
  return text;
}

std::optional<Symptom> look(const Subject& subject) {
  const auto work = find_host_work(subject, true);
  if (!work) return std::nullopt;
  Symptom symptom = symptom_of(*work);
  symptom.evidence = describe_steps(subject, *work);
  symptom.goes_with = {"threads_unpinned"};
  if (is_short_of_threads(subject, *work)) symptom.goes_with.emplace_back("too_few_host_cores");
  symptom.adds_evidence = false;
  // With no CPU run to say what is slow, most of the idle time has the better claim.
  if (!subject.against_cpu() && subject.run.details.get(facts::gpu_idle_s) > 2 * *symptom.time_s)
    symptom.symptom_of.emplace_back("gpu_idle");
  if (work->split && work->split->lost >= split_worth_naming * subject.wall()) {
    symptom.evidence +=
        (symptom.evidence.empty() ? "" : " ") + describe_split(subject, *work->split);
  }
  estimate_best_case(subject, *work, symptom);
  return symptom;
}

}  // namespace

Rule rule() {
  return {.id = "host_fallback",
          .title = "Work is left on the host",
          .meaning =
              "Part of a GPU run executes on the CPU, because it has no GPU code or that code is "
              "not enabled. The GPU waits meanwhile.",
          .remedy = "Move that work to the GPU, or give it more cores.",
          .detection =
              "Routines, or some calls of a routine, ran on the host, and are slower than in the "
              "CPU run or take a large share of the run. In a trace, only time in which the GPU "
              "was idle counts.",
          .thresholds = {host_share_alone, host_calls_share, host_time_share, matters_if_behind,
                         matters_otherwise, least_gain},
          .look = look};
}

}  // namespace gpugap::host_fallback
