#include <algorithm>

#include "findings/evidence/collectives.hpp"
#include "findings/evidence/oversubscription.hpp"
#include "findings/evidence/ranks.hpp"

namespace gpugap::load_imbalance {
namespace {

constexpr Limit least_share{
    0.15, Unit::share,
    "minimum excess of the slowest rank's busy time over the mean, as a share of the run"};
constexpr Limit least_lead{1.45, Unit::factor,
                           "minimum ratio of the slowest rank's busy time to the others' mean; "
                           "noise alone can put one of 16 equal ranks a third above"};
constexpr Limit shared_gpu_lead{
    2, Unit::factor,
    "minimum ratio of the slowest rank's busy time to the others' mean, if ranks share a GPU"};
constexpr Limit start_skew_s{0.1, Unit::seconds,
                             "minimum excess of the slowest rank in a whole program, whose ranks "
                             "do not start at the same moment"};
constexpr Limit clearly_more{
    1.1, Unit::factor,
    "a rank's call count, or a node's time, is mentioned if it is this many times the others'"};

/// The innermost routine that holds most of what `rank` takes beyond the mean rank.
const Routine* routine_to_blame(const Subject& subject, std::size_t rank, double excess_s) {
  const Run& run = subject.run;
  const Routine* blamed = nullptr;
  std::pair<std::size_t, double> best;
  for (const Routine& routine : run.routines) {
    if (routine.role == Role::total || waits_for_ranks(run, routine) ||
        routine.details.holds(facts::routine::is_callee) ||
        routine.details.has(facts::routine::shape))
      continue;
    const std::vector<double> seconds = by_rank(run, run.by_rank.wall_s, {&routine});
    const std::pair merit(subject.ancestors(routine).size(), seconds[rank] - mean(seconds));
    if (merit.second >= excess_s / 2 && (blamed == nullptr || merit > best)) {
      blamed = &routine;
      best = merit;
    }
  }
  return blamed;
}

std::string describe_routine(const Run& run, std::size_t rank, const Routine& routine) {
  const std::vector<double> seconds = by_rank(run, run.by_rank.wall_s, {&routine});
  std::string text = fmt::format(" Its {} takes {}, against a mean of {}.", brief_name(routine),
                                 format_seconds(seconds[rank]), format_seconds(mean(seconds)));
  if (run.by_rank.calls.size() != run.by_rank.wall_s.size()) return text;
  const std::vector<double> calls = by_rank(run, run.by_rank.calls, {&routine});
  if (calls[rank] > clearly_more * mean(calls))
    text +=
        fmt::format(" It makes {:.0f} calls, against a mean of {:.1f}.", calls[rank], mean(calls));
  return text;
}

/// Whether the ranks of `host` are several, and each clearly busier than every rank elsewhere.
bool host_stands_out(const Run& run, const std::vector<double>& busy, const std::string& host) {
  std::vector<double> here;
  std::vector<double> elsewhere;
  for (std::size_t rank = 0; rank < busy.size(); ++rank)
    (run.bindings[rank].host == host ? here : elsewhere).push_back(busy[rank]);
  return here.size() > 1 && !elsewhere.empty() &&
         std::ranges::min(here) > clearly_more * std::ranges::max(elsewhere);
}

std::optional<Symptom> busiest_rank(const Subject& subject, const std::vector<double>& busy) {
  const Run& run = subject.run;
  const std::size_t rank = std::ranges::max_element(busy) - busy.begin();
  const double excess = busy[rank] - mean(busy);
  const double whole = std::max(run.breakdown_s.value_or(subject.wall()), busy[rank]);
  const double others = mean(busy) - excess / static_cast<double>(busy.size() - 1);
  const double lead = run.gpus > 0 && run.ranks > run.gpus ? shared_gpu_lead : least_lead;
  // What the kept pass took beyond the median sample may be a passing hitch on that one rank.
  const double lasting_s = run.breakdown_s ? std::min(busy[rank], subject.wall()) : busy[rank];
  if (excess < least_share * whole || (!run.is_loop() && excess < start_skew_s) ||
      lasting_s < lead * others)
    return std::nullopt;

  const Binding& binding = run.bindings[rank];
  Symptom symptom{
      .routine = routine_to_blame(subject, rank, excess),
      .time_s = excess / whole * subject.wall(),
      .evidence = fmt::format("Rank {}{}{} is the slowest of {}: it is busy for {}, against a mean "
                              "of {} and a minimum of {}.",
                              rank, binding.host.empty() ? "" : " on " + binding.host,
                              binding.gpu_uuid.empty() ? "" : " (" + binding.gpu_uuid + ")",
                              busy.size(), format_seconds(busy[rank]), format_seconds(mean(busy)),
                              format_seconds(std::ranges::min(busy))),
      .advice =
          "Use a number of ranks that divides the work evenly. If it does, check that rank's cores "
          "and GPU with gpugap doctor.",
      .assumption = "every rank were as busy as the mean"};
  if (symptom.routine != nullptr) symptom.evidence += describe_routine(run, rank, *symptom.routine);
  if (oversubscribed_cpus(run)) {
    symptom.evidence += " The ranks share cores, which may be the only reason.";
    symptom.advice = "Give each rank its own core, and measure again.";
  } else if (host_stands_out(run, busy, binding.host)) {
    symptom.evidence += fmt::format(" Every rank on {} is slower than all others.", binding.host);
    symptom.advice = {"Unless those ranks have more work, rerun with sbatch {}.",
                      {setting::flag("--exclude", binding.host)}};
  }
  return symptom;
}

std::optional<Symptom> reported_imbalance(const Subject& subject) {
  const Run& run = subject.run;
  const Seconds lost = run.details.get(facts::imbalance_s);
  if (!(lost > least_share * subject.wall() && subject.matters(*lost))) return std::nullopt;
  const Routine* routine = run.routine(run.details.get(facts::imbalance_in).value_or(""));
  return Symptom{
      .routine = routine,
      .time_s = lost,
      .evidence = fmt::format(
          "{} {}, {} of the run.",
          routine == nullptr ? "Uneven work costs"
                             : "In " + routine->name + ", the slowest rank exceeds the mean by",
          format_seconds(*lost), subject.percent(*lost)),
      .assumption = "the work were even"};
}

std::optional<Symptom> look(const Subject& subject) {
  if (subject.run.details.has(facts::slow_ranks)) return slow_in_pairs(subject, least_share);
  if (subject.run.details.holds(facts::work_per_rank) || subject.read_counters())
    return std::nullopt;
  const std::vector<double> busy = busy_seconds(subject.run);
  return busy.size() > 1 ? busiest_rank(subject, busy) : reported_imbalance(subject);
}

}  // namespace

Rule rule() {
  return {.id = "load_imbalance",
          .title = "The ranks wait for the slowest",
          .meaning =
              "One rank has more work, or slower hardware, and the other ranks wait for it at each "
              "exchange.",
          .remedy = "Distribute the work evenly.",
          .detection =
              "Each rank's busy time (its time without waiting) identifies the slowest rank, its "
              "host and the routine. Without per-rank times, the program's own imbalance figure is "
              "used. A case of collectives times its ranks alone and in pairs. Traces with "
              "hardware counters are not checked.",
          .thresholds = {least_share, least_lead, shared_gpu_lead, start_skew_s, clearly_more,
                         slow_rank_lead, least_lag},
          .look = look};
}

}  // namespace gpugap::load_imbalance
