#include "findings/ranks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "findings/subject.hpp"
#include "results/job_record.hpp"
#include "support/text.hpp"

// What each rank's own times and seat show, whatever their source.
namespace gpugap {
namespace {

using Routines = std::vector<const Routine*>;

double figure(const Run& run, const std::vector<double>& table, std::size_t rank,
              const Routine& routine) {
  const double value = table[rank * run.routines.size() + (&routine - run.routines.data())];
  return std::isnan(value) ? 0 : value;
}

std::vector<double> seconds_by_rank(const Run& run, const Routines& routines) {
  std::vector<double> seconds(run.seats.size());
  for (std::size_t rank = 0; rank < seconds.size(); ++rank) {
    for (const Routine* routine : routines)
      seconds[rank] += figure(run, run.by_rank.wall_s, rank, *routine);
  }
  return seconds;
}

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The driver times its waiting apart. Another program waits inside its exchanges too.
bool waits_for_ranks(const Run& run, const Routine& routine) {
  return (routine.kind == Kind::sync && routine.place != Place::device) ||
         (routine.kind == Kind::exchange && run.source != Source::driver);
}

Routines waiting_in(const Subject& subject) {
  const auto waits = [&](const Routine* routine) { return waits_for_ranks(subject.run, *routine); };
  Routines steps;
  Routines totals;
  for (const Routine& routine : subject.run.routines) {
    if (waits(&routine) && std::ranges::none_of(subject.ancestors(routine), waits))
      (routine.role == Role::total ? totals : steps).push_back(&routine);
  }
  // Totals cut across the steps, so the two may hold the same seconds.
  const auto seconds = [&](const Routines& some) {
    return mean(seconds_by_rank(subject.run, some));
  };
  return seconds(totals) > seconds(steps) ? totals : steps;
}

/// The innermost routine that holds most of what `rank` takes beyond the mean rank.
const Routine* routine_to_blame(const Subject& subject, std::size_t rank, double excess_s) {
  const Run& run = subject.run;
  const Routine* blamed = nullptr;
  std::pair<std::size_t, double> best;
  for (const Routine& routine : run.routines) {
    if (routine.role == Role::total || waits_for_ranks(run, routine)) continue;
    const std::vector<double> seconds = seconds_by_rank(run, {&routine});
    const std::pair merit(subject.ancestors(routine).size(), seconds[rank] - mean(seconds));
    if (merit.second >= excess_s / 2 && (blamed == nullptr || merit > best)) {
      blamed = &routine;
      best = merit;
    }
  }
  return blamed;
}

std::string describe_routine(const Run& run, std::size_t rank, const Routine& routine) {
  const std::vector<double> seconds = seconds_by_rank(run, {&routine});
  std::string text = fmt::format(" Its {} takes {}, against a mean of {}.", routine.name,
                                 format_seconds(seconds[rank]), format_seconds(mean(seconds)));
  if (run.by_rank.calls.size() != run.by_rank.wall_s.size()) return text;
  std::vector<double> calls(seconds.size());
  for (std::size_t each = 0; each < calls.size(); ++each)
    calls[each] = figure(run, run.by_rank.calls, each, routine);
  if (calls[rank] > 1.1 * mean(calls))
    text +=
        fmt::format(" It makes {:.0f} calls, against a mean of {:.1f}.", calls[rank], mean(calls));
  return text;
}

/// Whether the ranks of `host` are several, and each clearly busier than every rank elsewhere.
bool host_stands_out(const Run& run, const std::vector<double>& busy, const std::string& host) {
  std::vector<double> here;
  std::vector<double> elsewhere;
  for (std::size_t rank = 0; rank < busy.size(); ++rank)
    (run.seats[rank].host == host ? here : elsewhere).push_back(busy[rank]);
  return here.size() > 1 && !elsewhere.empty() &&
         std::ranges::min(here) > 1.1 * std::ranges::max(elsewhere);
}

std::optional<Symptom> load_imbalance(const Subject& subject) {
  constexpr double least_share = 0.15;
  const Run& run = subject.run;
  // In the one pass that is kept, the slowest of 16 equal ranks can be a third over the rest. Ranks
  // that take turns on a GPU differ more.
  const double least_lead = run.gpus > 0 && run.ranks > run.gpus ? 2 : 1.45;
  const std::vector<double> busy = busy_seconds(run);
  if (busy.size() < 2 || run.details.is("work_per_rank", true)) return std::nullopt;
  const std::size_t rank = std::ranges::max_element(busy) - busy.begin();
  const double excess = busy[rank] - mean(busy);
  const double whole = std::max(run.breakdown_s.value_or(subject.wall()), busy[rank]);
  const double others = mean(busy) - excess / static_cast<double>(busy.size() - 1);
  // A program's ranks do not start at quite the same moment.
  const double least_s = run.source == Source::driver ? 0 : 0.1;
  // What the kept pass took beyond the median sample may be a passing hitch on that one rank.
  const double lasting_s = run.breakdown_s ? std::min(busy[rank], subject.wall()) : busy[rank];
  if (excess < std::max(least_share * whole, least_s) || lasting_s < least_lead * others)
    return std::nullopt;

  const Seat& seat = run.seats[rank];
  const Routine* routine = routine_to_blame(subject, rank, excess);
  Symptom symptom{
      .routine = routine == nullptr ? "" : routine->name,
      .lost_s = excess / whole * subject.wall(),
      .evidence = fmt::format("Rank {}{}{} is the slowest of {}: it is busy for {}, against a mean "
                              "of {} and a least of {}.",
                              rank, seat.host.empty() ? "" : " on " + seat.host,
                              seat.gpu_uuid.empty() ? "" : " (" + seat.gpu_uuid + ")", busy.size(),
                              format_seconds(busy[rank]), format_seconds(mean(busy)),
                              format_seconds(std::ranges::min(busy))),
      .remedy =
          "Use a number of ranks that divides the work evenly. If it does, check that rank's "
          "cores and GPU with gpugap doctor.",
      .assumption = "every rank were as busy as the mean"};
  if (routine != nullptr) symptom.evidence += describe_routine(run, rank, *routine);
  if (crowded_cpus(run)) {
    symptom.evidence += " The ranks share cores, which may be all that sets them apart.";
    symptom.remedy = "Give each rank its own core, and look again.";
  } else if (host_stands_out(run, busy, seat.host)) {
    symptom.evidence += fmt::format(" Every rank on {} is slower than all others.", seat.host);
    symptom.remedy = fmt::format(
        "Unless those ranks have more work, rerun with sbatch --exclude={}.", seat.host);
  }
  return symptom;
}

}  // namespace

std::vector<double> busy_seconds(const Run& run) {
  if (!run.is_timed() || run.by_rank.wall_s.empty() ||
      run.by_rank.wall_s.size() != run.seats.size() * run.routines.size()) {
    return {};
  }
  Routines top;
  for (const Routine& routine : run.routines) {
    if (routine.parent.empty() && routine.role != Role::total) top.push_back(&routine);
  }
  const Routines waits = waiting_in(Subject(run, nullptr));
  std::vector<double> busy = seconds_by_rank(run, top);
  // Where the routines leave much out, only the waiting tells the ranks apart.
  if (run.source != Source::driver && !waits.empty() && std::ranges::min(busy) < 0.9 * *run.wall_s)
    std::ranges::fill(busy, *run.wall_s);
  std::ranges::transform(busy, seconds_by_rank(run, waits), busy.begin(),
                         [](double all, double waited) { return std::max(all - waited, 0.0); });
  return busy;
}

std::optional<std::string> crowded_cpus(const Run& run) {
  std::map<std::string, std::map<std::string, std::int64_t>> ranks_by_host_and_cpus;
  for (const Seat& seat : run.seats) ++ranks_by_host_and_cpus[seat.host][seat.cpus];
  const std::int64_t threads = run.threads.value_or(1);
  std::optional<std::string> text;
  const auto look = [&](const std::string& host, std::int64_t ranks, std::int64_t cpus) {
    if (text || cpus == 0 || ranks * threads <= cpus) return;
    text =
        fmt::format("On {}, {} of {} {} only {}.", host, counted(ranks, "rank"),
                    counted(threads, "thread"), ranks == 1 ? "has" : "share", counted(cpus, "CPU"));
  };
  for (const auto& [host, ranks_by_cpus] : ranks_by_host_and_cpus) {
    std::set<std::int64_t> all_cpus;
    std::int64_t all_ranks = 0;
    for (const auto& [list, ranks] : ranks_by_cpus) {
      const std::set<std::int64_t> cpus = parse_cpu_list(list);
      look(host, ranks, std::ssize(cpus));
      all_cpus.insert(cpus.begin(), cpus.end());
      all_ranks += cpus.empty() ? 0 : ranks;
    }
    look(host, all_ranks, std::ssize(all_cpus));
  }
  return text;
}

Rules rank_rules() { return {{"load_imbalance", load_imbalance}}; }

}  // namespace gpugap
