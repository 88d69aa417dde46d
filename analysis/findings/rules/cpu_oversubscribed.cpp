#include <algorithm>

#include "compare/attribution.hpp"
#include "findings/evidence/oversubscription.hpp"

namespace gpugap::cpu_oversubscribed {
namespace {

constexpr Limit host_steps_share{
    0.2, Unit::share,
    "minimum share of a GPU run in host routines, if they are timed; idle threads do no harm"};
constexpr Limit slower_with_threads{
    1.3, Unit::factor, "minimum slowdown of the same calls with more threads per rank"};
constexpr Limit slowed_share{
    0.15, Unit::share, "minimum share of the run lost in calls that are slower with more threads"};
constexpr Limit starved{0.4, Unit::share,
                        "maximum CPU time of a rank that shares its core, as a share of wall time; "
                        "MPI's system time alone can take half"};
constexpr Limit transforms_share{
    0.2, Unit::share, "minimum share of the run in FFTs, for their low CPU time to count"};
constexpr Limit transforms_s{1, Unit::seconds,
                             "minimum time in FFTs, for their low CPU time to count"};
constexpr Limit short_of_need{
    0.75, Unit::share, "maximum CPU time, as a share of what the working threads would need"};
constexpr Limit long_enough_s{
    0.5, Unit::seconds, "minimum run time for CPU time to be compared with the threads' work"};

std::optional<Symptom> oversubscribed_bindings(const Subject& subject) {
  const Run& run = subject.run;
  const auto excess = oversubscribed_cpus(run);
  if (!excess) return std::nullopt;
  Symptom symptom{.evidence = *excess};
  if (!run.coverage.sees_threads && run.threads > 1)
    symptom.evidence += " The thread count is taken from OMP_NUM_THREADS.";
  if (const Run* better = fastest_other_layout(
          subject, [](const Run& other) { return !oversubscribed_cpus(other); }))
    return weighed_against(*better, subject, symptom);
  // Calls do not show what the program's own code does on the host.
  if (subject.on_gpu() && !subject.has_calls() &&
      subject.seconds(subject.top_steps_on(Place::host)) < host_steps_share * subject.wall())
    return std::nullopt;
  return symptom;
}

/// The same ranks with more threads each take longer over the same calls.
std::optional<Symptom> slowed_by_threads(const Subject& subject) {
  const Run& run = subject.run;
  const Run* base = subject.baseline;
  if (base == nullptr || base->device != run.device || !run.ranks || run.ranks != base->ranks ||
      !base->threads || run.threads <= base->threads ||
      subject.wall() < slower_with_threads * *base->wall_s) {
    return std::nullopt;
  }
  double lost = 0;
  const Routine* worst = nullptr;
  for (const Routine* step : steps_in(run, nullptr)) {
    const Routine* counterpart = subject.in_baseline(*step);
    if (counterpart == nullptr || !per_call(*counterpart) ||
        per_call(*step) < slower_with_threads * *per_call(*counterpart))
      continue;
    lost += subject.loss(*step).value_or(0);
    if (worst == nullptr || subject.loss(*step) > subject.loss(*worst)) worst = step;
  }
  if (worst == nullptr || lost < slowed_share * subject.wall()) return std::nullopt;
  return Symptom{.routine = worst,
                 .time_s = lost,
                 .evidence = fmt::format(
                     "With {} threads per rank instead of {}, the same calls take longer: {} {} "
                     "against {}. It is inferred that the threads outnumber their cores.",
                     *run.threads, *base->threads, worst->name, format_seconds(*per_call(*worst)),
                     format_seconds(*per_call(*subject.in_baseline(*worst)))),
                 .advice = {"", {setting::launch(setting::Layout::threads, *base->threads)}},
                 .assumption = "the calls were as fast as with fewer threads"};
}

/// In a CPU run, a rank that computes gets well under one core.
std::optional<Symptom> starved_of_cpu(const Subject& subject) {
  const Routines ffts = subject.of_kind(Kind::fft);
  const Seconds cpu_s = subject.run.details.get(facts::cpu_s);
  if (subject.on_gpu() || ffts.empty() || !cpu_s || *cpu_s > starved * subject.wall())
    return std::nullopt;
  const Routine& fft = *ffts.front();
  if (!fft.cpu_s || fft.wall_s < transforms_share * subject.wall() || fft.wall_s < transforms_s ||
      *fft.cpu_s > starved * *fft.wall_s) {
    return std::nullopt;
  }
  // Waiting for a slow network looks the same, and has a finding of its own.
  if (subject.seconds(subject.of_kind(Kind::exchange)) > *fft.wall_s / 2) return std::nullopt;
  return Symptom{.routine = &fft,
                 .time_s = subject.wall() - *cpu_s,
                 .evidence = fmt::format(
                     "The rank got {} of CPU time in {}, and even {} only {} in {}. It is inferred "
                     "that it shared its core.",
                     format_seconds(*cpu_s), format_seconds(subject.wall()), fft.name,
                     format_seconds(*fft.cpu_s), format_seconds(*fft.wall_s)),
                 .assumption = "every rank had a core to itself"};
}

/// Where a log tells how many threads work in its routines, it tells what CPU time they need.
std::optional<Symptom> short_of_cpu_time(const Subject& subject) {
  const Routines steps = steps_in(subject.run, nullptr);
  const Seconds cpu_s = subject.run.details.get(facts::cpu_s);
  if (subject.on_gpu() || subject.has_calls() || !(cpu_s > 0.0) || subject.wall() < long_enough_s ||
      sum_of(steps, facts::routine::threads) == 0)
    return std::nullopt;
  double needed_s = 0;
  for (const Routine* step : steps) {
    if (step->kind != Kind::io)
      needed_s += subject.seconds(*step) * step->details.get(facts::routine::threads).value_or(1);
  }
  if (*cpu_s > short_of_need * needed_s) return std::nullopt;
  return Symptom{.time_s = subject.wall() * (1 - *cpu_s / needed_s),
                 .evidence = fmt::format("A rank got {:.2f} cores on average, and had work for "
                                         "{:.2f}. It is inferred that its threads shared cores.",
                                         *cpu_s / subject.wall(), needed_s / subject.wall()),
                 .assumption = "every thread had a core to itself"};
}

std::optional<Symptom> look(const Subject& subject) {
  if (subject.run.coverage.sees_bindings) return oversubscribed_bindings(subject);
  auto symptom = slowed_by_threads(subject);
  if (!symptom) symptom = short_of_cpu_time(subject);
  return symptom ? symptom : starved_of_cpu(subject);
}

std::vector<LaunchFinding> look_at_node(const Node& node) {
  const RankSet ranks = node.ranks_on_oversubscribed_cores();
  if (ranks.empty()) return {};
  std::set<Cpu> cpus;
  int threads = 0;
  for (const int rank : ranks) {
    cpus.insert(node.ranks.at(rank)->cpus.begin(), node.ranks.at(rank)->cpus.end());
    threads += node.ranks.at(rank)->threads;
  }
  const int cores = count_cores({cpus.begin(), cpus.end()});
  const bool by_smt = threads > cores && threads <= std::ssize(cpus);
  std::string text = fmt::format("{} would run {} on {}", name_ranks(ranks),
                                 counted(threads, "thread"), counted(cores, "core"));
  if (threads <= cores) text += ", but their cores overlap so that some threads must share a core";
  if (by_smt) text += ", as hardware threads, which seldom helps numerical code";
  return {{.is_problem = !by_smt,
           .evidence = text + ".",
           .advice = "Give each rank a core for each thread (srun -c N --cpu-bind=cores, or mpirun "
                     "--map-by slot:PE=N), or lower OMP_NUM_THREADS or the ranks."}};
}

}  // namespace

Rule rule() {
  return {.id = "cpu_oversubscribed",
          .title = "Threads outnumber their cores",
          .meaning =
              "There are more threads than cores to run them. The OS time-slices the threads, and "
              "every barrier waits for a thread that is not running.",
          .remedy =
              "Keep ranks x OMP_NUM_THREADS within the cores, and let the launcher give each rank "
              "that many (srun -c, or mpirun --map-by slot:PE=N).",
          .detection =
              "The CPU bindings show it. Without bindings it is inferred: the same ranks are "
              "slower with more threads, or a CPU run gets little CPU time even in its FFTs, or "
              "less CPU time than its threads have work for.",
          .thresholds = {least_layout_gain, host_steps_share, slower_with_threads, slowed_share,
                         starved, transforms_share, transforms_s, short_of_need, long_enough_s},
          .look = look,
          .look_at_node = look_at_node};
}

}  // namespace gpugap::cpu_oversubscribed
