#include <algorithm>

#include "findings/evidence/host_work.hpp"

namespace gpugap::too_few_host_cores {
namespace {

constexpr Limit clearly_slower{
    3, Unit::factor,
    "minimum slowdown per call against the CPU run; less could be due to a different processor"};
constexpr Limit threaded_use{
    1.5, Unit::factor,
    "a routine counts as threaded if its CPU time is at least this multiple of its wall time"};
constexpr CountLimit starving_cores{
    2, Unit::count,
    "this many cores per GPU, or fewer, are too few even without a CPU run to compare with"};

/// Only a program that counts its node's cores shows that this was not all it could have.
std::optional<Symptom> hardly_any_cores(const Subject& subject) {
  const Run& run = subject.run;
  if (!subject.on_gpu() || !run.details.has(facts::cores_available) || !run.cores ||
      *run.cores > starving_cores * run.gpus.value_or(1))
    return std::nullopt;
  Routines steps = subject.top_steps_on(Place::host);
  std::ranges::stable_sort(steps, std::greater(), &Routine::wall_s);
  const double seconds = subject.seconds(steps);
  if (!subject.is_much(seconds)) return std::nullopt;
  return Symptom{
      .routine = steps.front(),
      .time_s = seconds,
      .lost_s = subject.loss_in(steps),
      .evidence = fmt::format("It has only {} for {}, and work on the host takes {} of the run.",
                              counted(*run.cores, "host thread"),
                              counted(run.gpus.value_or(1), "GPU"), subject.percent(seconds)),
      .advice = Advice().add("", {setting::more(setting::Layout::threads)}),
      .goes_with = {"host_fallback"}};
}

/// Says why the cores are too few, or nothing if the runs show that they are not.
std::optional<std::string> core_shortage(const Subject& subject, const Routine& routine) {
  const Run& run = subject.run;
  const Run& base = *subject.baseline;
  if (!run.cores || !base.cores || !run.ranks || !base.ranks)
    return "That suggests far fewer ranks. This is an inference, since there is no log header to "
           "count them from.";
  if (fewer_by * *run.cores <= *base.cores) {
    return fmt::format("It has {} for that work, against {}.", counted(*run.cores, "core"),
                       *base.cores);
  }
  if (const std::string threads = fewer_threads_in(subject, routine); !threads.empty())
    return fmt::format("{} runs{}.", routine.name, threads);
  if (subject.has_calls() && run.threads && base.threads &&
      fewer_by * *run.ranks * *run.threads <= *base.ranks * *base.threads)
    return fmt::format("It was given {}, against {}.", counted(*run.ranks * *run.threads, "thread"),
                       *base.ranks * *base.threads);
  if (fewer_by * *run.ranks > *base.ranks) return std::nullopt;
  // The cores that the bindings show were there to be used.
  if (!run.coverage.sees_bindings && !routine.cpu_s) {
    return fmt::format("It has {} against {}. It is inferred that {} gains little from their {}.",
                       counted(*run.ranks, "rank"), *base.ranks, routine.name,
                       counted(run.threads.value_or(1), "thread"));
  }
  const bool one_thread = routine.cpu_s && routine.wall_s
                              ? *routine.cpu_s < threaded_use * *routine.wall_s
                              : run.details.holds(facts::serial_host_work);
  if (!one_thread) return std::nullopt;
  return fmt::format("It has {} against {}, and {} makes little use of threads.",
                     counted(*run.ranks, "rank"), *base.ranks, routine.name);
}

std::string describe_slowdown(const HostWork& work) {
  constexpr double worth_naming = 0.01;
  constexpr std::size_t most_named = 6;
  std::vector<HostPart> slow = work.steps;
  if (work.split) slow.insert(slow.begin(), *work.split);
  std::erase_if(slow, [&](const HostPart& part) {
    return part.routine != work.chief().routine &&
           (part.slowdown() < clearly_slower || part.counted < worth_naming * work.chief().counted);
  });
  Names names;
  for (const HostPart& part : slow) {
    if (names.size() < most_named) names.push_back(part.routine->name);
  }
  if (slow.size() > most_named) names.push_back(fmt::format("{} more", slow.size() - most_named));
  const auto [least, most] = std::ranges::minmax(slow, {}, &HostPart::slowdown);
  std::string range = fmt::format("{:.0f}", least.slowdown());
  if (const std::string top = fmt::format("{:.0f}", most.slowdown()); top != range)
    range += " to " + top;
  return fmt::format("Host work is {} times slower per call than in the CPU run ({}).", range,
                     join(names, ", "));
}

std::optional<Symptom> look(const Subject& subject) {
  const auto work = find_host_work(subject, false);
  if (!work || work->chief().slowdown() < clearly_slower) return hardly_any_cores(subject);
  const auto shortage = core_shortage(subject, *work->chief().routine);
  if (!shortage) return std::nullopt;
  Symptom symptom = symptom_of(*work);
  symptom.evidence = describe_slowdown(*work) + " " + *shortage;
  symptom.advice.add(
      "", {setting::more(subject.has_calls() && subject.run.ranks == subject.baseline->ranks
                             ? setting::Layout::threads
                             : setting::Layout::ranks_per_gpu)});
  symptom.adds_evidence = !subject.has_calls();
  symptom.symptom_of = {"threads_unpinned"};
  if (is_short_of_threads(subject, *work)) {
    symptom.best_case_s = subject.wall() - *symptom.lost_s;
    symptom.assumption = "that work were as fast as in the CPU run";
    return symptom;
  }
  symptom.goes_with = {"host_fallback"};
  // The CPU run is no bound on work that need not stay on the host.
  if (!work->chief().is_movable()) estimate_best_case(subject, *work, symptom);
  return symptom;
}

}  // namespace

Rule rule() {
  return {.id = "too_few_host_cores",
          .title = "The host's work has too few cores",
          .meaning =
              "A GPU run often has one rank per GPU, so the work that stays on the host gets far "
              "fewer cores than in the CPU run, and becomes the bottleneck.",
          .remedy = "Give the host work more cores: more ranks per GPU, or more threads.",
          .detection =
              "Host routines are much slower per call than in the CPU run, and have fewer cores; "
              "if the core counts are unknown, that is inferred. Without a CPU run, a log shows "
              "only one or two host threads per GPU, and a large share of host work.",
          .thresholds = {clearly_slower, starving_cores, real_share, fewer_by, threaded_use,
                         matters_if_behind, matters_otherwise, least_gain},
          .look = look};
}

}  // namespace gpugap::too_few_host_cores
