#include "tune/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/energy.hpp"
#include "results/facts.hpp"
#include "results/statistics.hpp"
#include "results/tuning_facts.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "tune/answer.hpp"
#include "tune/moves.hpp"

namespace gpugap::tune {
namespace {

constexpr std::int64_t default_trials = 12;
constexpr std::int64_t min_repeats = 3;
constexpr std::int64_t max_repeats = 9;
/// A smaller gain must show in a second run too, or noise would steer the search.
constexpr double clear_gain = 1.25;
/// Gains this small add up, and the final repeats still decide whether their sum is real.
constexpr double least_gain = 1.02;

double process_s(const Run& run) { return run.details.get(facts::process_s).value_or(0); }

/// After this, a trial cannot win. Another layout may start as slowly as the original did.
double time_limit_s(const Run& best, const Run& original) {
  constexpr double slack_s = 5;
  return 1.5 * process_s(best) + original.setup_s.value_or(0) + slack_s;
}

[[noreturn]] void give_up_on(const Run& first, const Request& request) {
  for (const std::string& line : first.details.get(facts::last_lines).value_or(Names()))
    request.say("| " + line);
  std::string message = "as written, the job " + first.reason + ".";
  if (first.status == Status::incomplete) {
    message += " Give tune a larger --budget, or the job a shorter input.";
  } else if (first.details.has(facts::cut_length)) {
    message +=
        " If shortening it is the cause, give --whole; if running in a copy is, give --in-place.";
  } else {
    message += " If it reads files outside its directory, give --in-place.";
  }
  throw UnavailableError(message);
}

std::string time_of(const Run& run) {
  if (!run.is_timed()) return run.reason;
  const Count steps = run.parameters.get(keys::steps);
  return steps ? format_seconds(*run.wall_s / static_cast<double>(*steps)) + " per step"
               : format_seconds(*run.wall_s);
}

bool gains(const Run& run, const Run& best, double factor) {
  // Starting a process varies by about this much, however short the rest is.
  const double launch_noise_s = run.details.has(facts::cut_to) ? 0 : 0.01;
  return run.is_timed() &&
         *run.wall_s * factor + run.resolution_s.value_or(launch_noise_s) < *best.wall_s;
}

void take_samples(Run& run, const std::vector<double>& samples) {
  run.samples_s = samples;
  if (!run.breakdown_s && !run.routines.empty()) run.breakdown_s = run.wall_s;
  run.wall_s = median(samples);
}

void take_median_energy(Run& run, std::vector<RunDetails> repeats) {
  std::ranges::sort(repeats, {}, [](const RunDetails& each) { return each.get(facts::energy_j); });
  take_energy(run.details, repeats[repeats.size() / 2]);
}

bool wins_each_time(const Run& best, const Run& original) {
  return std::ranges::max(best.samples_s) < std::ranges::min(original.samples_s);
}

/// On a busy machine, a few repeats can scatter too widely to prove even a large gain.
bool needs_another_repeat(Run original, const std::vector<double>& as_written, Run best,
                          const std::vector<double>& tuned) {
  if (std::ssize(tuned) < min_repeats) return true;
  take_samples(original, as_written);
  take_samples(best, tuned);
  return std::ssize(tuned) < max_repeats && gains(best, original, clear_gain) &&
         wins_each_time(best, original) && !beats(best, original);
}

}  // namespace

std::int64_t most_tries(const Job& job) {
  const std::int64_t listed = count_listed(job);
  return job.request().most_tries.value_or(default_trials + listed);
}

Search::Search(Job& job, Runner& runner, Runs& runs, std::function<void()> save)
    : job_(job), runner_(runner), runs_(runs), save_(std::move(save)) {}

void Search::run_as_written(Count length, Names notes) {
  if (runs_.empty()) {
    constexpr int most_lengths = 3;
    Run first = runner_.run({}, length, HUGE_VAL);
    for (int tried = 1; tried < most_lengths && first.details.has(facts::cut_to); ++tried) {
      const std::int64_t fitting = job_.code().fitting_length(*length, first);
      if (fitting == length) break;
      length = fitting;
      first = runner_.run({}, length, HUGE_VAL);
    }
    if (!first.is_timed()) give_up_on(first, job_.request());
    if (!job_.request().check.empty() && !has_answer(first))
      throw InputError("--check: it matches nothing that the job prints as written");
    job_.request().say("as written: " + time_of(first));
    if (!job_.code().first_length()) run_again_as_written(first, notes);
    first.id = first.name = "as_written";
    if (has_answer(first)) first.verified = true;
    if (!notes.empty()) first.details.set(facts::tuning_notes, notes);
    runs_.push_back(std::move(first));
    save_();
  }
  job_.learn_from(runs_[0]);
  changes_[runs_[0].id] = {};
}

// For a program that tune does not know. This shows whether its result is reproducible, and its
// trace gives the findings.
void Search::run_again_as_written(Run& first, Names& notes) {
  const double limit_s = 2 * time_limit_s(first, first);
  Run second = first.routines.empty() ? runner_.trace(limit_s) : Run();
  if (!second.is_timed()) second = runner_.run({}, std::nullopt, limit_s);
  if (!second.is_timed()) give_up_on(second, job_.request());
  if (const std::string fault = disagreement(second, first); !fault.empty()) {
    if (!job_.request().check.empty())
      throw InputError("--check: in a second run " + fault + "; give a larger --tolerance");
    notes.emplace_back("Two runs as written differ in their output.");
    record_answer(first, {});
    record_answer(second, {});
  }
  if (!first.routines.empty() || second.routines.empty()) return;
  second.wall_s = first.wall_s;
  second.details.set(facts::process_s, process_s(first));
  take_energy(second.details, first.details);
  first = std::move(second);
}

bool Search::has_time_to_try(const Run& best) const {
  constexpr double max_share_for_repeats = 0.4;
  const double repeats_s = min_repeats * (process_s(runs_[0]) + process_s(best));
  return runner_.seconds_left() >
         process_s(best) + std::min(repeats_s, max_share_for_repeats * job_.request().budget_s);
}

// A remedy is offered once per round. One that lost on top of an earlier run is offered again,
// after all the new ones.
std::vector<Remedy> Search::propose(const Run& best) {
  if (is_out_of_time_ || std::ssize(changes_) > most_tries(job_)) return {};
  std::vector<Remedy> moves = next_moves(job_, best);
  // What failed will fail with more on top, and so will what timed out.
  std::erase_if(moves, [&](const Remedy& move) {
    return std::ranges::any_of(runs_, [&](const Run& run) {
      return !run.is_timed() && changes_.contains(run.id) &&
             move.changes.with(run.remedy.changes) == move.changes;
    });
  });
  std::vector<Remedy> all;
  for (const std::string& base : {std::string(), best.id}) {
    for (Remedy move : moves) {
      move.round = rounds_.emplace(base + " " + move.changes.label(), rounds_.size()).first->second;
      all.push_back(move);
    }
  }
  return all;
}

Run Search::checked_run(const Parameters& changes, double limit_s) {
  const Run& original = runs_[0];
  Run run = runner_.run(changes, original.details.get(facts::cut_length), limit_s);
  stretch_to(run, original);
  if (!run.is_timed() || !has_answer(original)) return run;
  const std::string fault = disagreement(run, original);
  const auto change = alters_answer(changes) ? change_of_answer(run, original) : std::nullopt;
  if (fault.empty()) run.verified = true;
  // Numbers that agree say nothing of a difference elsewhere.
  if (fault.empty() || change > 0.0) run.details.set(facts::answer_change, change);
  // A result that is gone, or no number any more, is beyond rounding.
  const bool is_only_altered =
      alters_answer(changes) && has_answer(run) && (change || job_.request().check.empty());
  if (!fault.empty() && !is_only_altered) reject_result(run, fault);
  return run;
}

// A whole command's first run pays for cold caches, and any trial would seem to gain on that.
Run Search::measure_again(const Run& best) {
  if (best.details.has(facts::cut_to)) return best;
  Run again = checked_run(changes_.at(best.id), 2 * time_limit_s(best, runs_[0]));
  if (!again.is_timed()) return best;
  std::vector<double> samples = best.samples_s;
  if (samples.empty()) samples.push_back(*best.wall_s);
  samples.push_back(*again.wall_s);
  take_samples(*std::ranges::find(runs_, best.id, &Run::id), samples);
  return again;
}

Run Search::measure(const Run& named, const Run& best) {
  if (const Run* earlier = find_run(runs_, named.id)) {
    changes_[named.id] = named.parameters;
    return *earlier;
  }
  is_out_of_time_ = !has_time_to_try(best);
  if (is_out_of_time_) return named;
  const double limit_s = time_limit_s(best, runs_[0]);
  Run run = checked_run(named.parameters, limit_s);
  bool is_better = has_time_to_try(best) ? gains(run, best, clear_gain) : beats(run, best);
  if (!is_better && has_time_to_try(best) && gains(run, best, least_gain)) {
    if (const Run rival = measure_again(best); gains(run, rival, least_gain)) {
      const Run again = checked_run(named.parameters, limit_s);
      is_better = gains(again, best, least_gain) && gains(again, rival, least_gain);
      again.is_timed() ? take_samples(run, {*run.wall_s, *again.wall_s})
                       : static_cast<void>(run = again);
    }
  }
  is_out_of_time_ = runner_.seconds_left() <= 0 && !run.is_timed();
  if (is_out_of_time_) return named;
  run.id = named.id;
  run.name = named.name;
  run.remedy = named.remedy;
  run.remedy.kept = is_better && !run.remedy.alters_answer;
  job_.request().say(fmt::format("trial {}, {}: {}{}", changes_.size(),
                                 setting::in_words(run.remedy.changes), time_of(run),
                                 run.remedy.kept ? ", kept" : ""));
  changes_[run.id] = named.parameters;
  runs_.push_back(run);
  save_();
  return run;
}

bool Search::explore() {
  climb_ladder(Run(runs_[0]), {}, HUGE_VAL,
               {.propose = [&](const Run& best) { return propose(best); },
                .can_run = [](const Parameters& /*settings*/) { return true; },
                .measure =
                    [&](const Run& named, const Run* /*to_beat*/, const std::string& /*why_skip*/) {
                      return measure(named, Run(*find_run(runs_, named.remedy.after)));
                    }});
  return !is_out_of_time_;
}

bool Search::confirm() {
  // A search that was resumed with other options may not have revisited all its earlier trials.
  for (Run& run : runs_) run.remedy.kept = run.remedy.kept && changes_.contains(run.id);
  const auto best =
      std::find_if(runs_.rbegin(), runs_.rend(), [](const Run& run) { return run.remedy.kept; });
  if (best == runs_.rend()) return true;
  Run& original = runs_[0];
  job_.request().say("rerunning the best trial and the original, alternating");
  std::vector<double> as_written;
  std::vector<double> tuned;
  std::vector<RunDetails> written_details;
  std::vector<RunDetails> tuned_details;
  while (needs_another_repeat(original, as_written, *best, tuned) &&
         runner_.seconds_left() > process_s(original) + process_s(*best)) {
    const Run first = checked_run({}, 2 * time_limit_s(original, original));
    const Run second = checked_run(changes_.at(best->id), 2 * time_limit_s(*best, original));
    if (!second.is_timed() && runner_.seconds_left() > 0) {
      // It worked only by chance, so the one before it is the best.
      best->remedy.kept = false;
      best->status = Status::failed;
      best->reason = "when it was run again: " + second.reason;
      best->verified = second.verified;
      best->wall_s.reset();
      return confirm();
    }
    if (!first.is_timed() || !second.is_timed()) {
      if (runner_.seconds_left() > 0)
        original.details.append(facts::tuning_notes,
                                "When it was run again as written: " + first.reason + ".");
      break;
    }
    as_written.push_back(*first.wall_s);
    tuned.push_back(*second.wall_s);
    written_details.push_back(first.details);
    tuned_details.push_back(second.details);
  }
  if (tuned.size() < 2) return false;
  take_samples(original, as_written);
  take_samples(*best, tuned);
  take_median_energy(original, written_details);
  take_median_energy(*best, tuned_details);
  original.details.set(facts::turns, std::ssize(tuned));
  if (beats(*best, original) && wins_each_time(*best, original)) return true;
  for (Run& run : runs_) run.remedy.kept = false;
  return true;
}

}  // namespace gpugap::tune
