#include "findings/related_logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare/basis.hpp"
#include "compare/matching.hpp"
#include "results/facts.hpp"
#include "results/statistics.hpp"
#include "results/tuning_facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

using setting::in_words;
using setting::Layout;

constexpr double least_real_gain = 0.02;  // Repeats of one job differ by about this much.
constexpr double about_as_many = 1.5;

std::string key_of(Layout what) { return setting::launch(what, true).name; }

/// A tuned job has its trials instead.
bool is_a_log(const Run& run) { return run.details.has(facts::code) && !is_tuned(run); }

Names job_of(const Run& run) {
  return {run.program, name_of(run.device),
          std::to_string(run.parameters.get(keys::atoms).value_or(0)),
          std::to_string(run.details.get(facts::stage).value_or(0))};
}

Parameters settings_in(const Run& run, const Advisor& advisor) {
  Parameters all;
  if (run.ranks) all[key_of(Layout::ranks)] = *run.ranks;
  if (run.threads) all[key_of(Layout::threads)] = *run.threads;
  if (run.gpus > 0) all[key_of(Layout::gpus)] = *run.gpus;
  if (run.gpus > 0 && run.ranks) all[key_of(Layout::ranks_per_gpu)] = *run.ranks / *run.gpus;
  for (const Setting& each : advisor.in_force == nullptr ? Settings() : advisor.in_force(run))
    all[each.name] = each.value;
  return all;
}

double factor_between(std::int64_t a, std::int64_t b) {
  const auto [least, most] =
      std::minmax({std::max<std::int64_t>(a, 1), std::max<std::int64_t>(b, 1)});
  return static_cast<double>(most) / static_cast<double>(least);
}

bool names(const Settings& settings, const std::string& name) {
  return std::ranges::count(settings, name, &Setting::name) > 0;
}

bool shows_any(const Parameters& shown, const Settings& settings) {
  return std::ranges::any_of(settings,
                             [&](const Setting& each) { return shown.contains(each.name); });
}

bool is_of_layout(const std::string& name) {
  return name == key_of(Layout::ranks) || name == key_of(Layout::threads) ||
         name == key_of(Layout::ranks_per_gpu);
}

/// Whether the ranks change, and with them the threads.
bool changes_launch(const Settings& advised) {
  return names(advised, key_of(Layout::ranks)) || names(advised, key_of(Layout::ranks_per_gpu)) ||
         names(advised, key_of(Layout::gpus));
}

/// A log that has followed the advice.
struct Precedent {
  const RelatedLog* log;
  double wall_s;         ///< At this run's length.
  bool is_near = true;   ///< Its counts are about the advised ones, so that it can refute them.
  bool is_exact = true;  ///< They are the same.
  Names also;            ///< Its other differences.
};

class RemedyCheck {
 public:
  RemedyCheck(const Run& run, const RelatedLogs& logs, const Advisor& advisor)
      : run_(run), own_(settings_in(run, advisor)) {
    for (const RelatedLog& log : logs) {
      if (log.run->id != run.id && is_same_setup(run, *log.run) &&
          match(*log.run, run).matched == true)
        logs_.push_back(&log);
    }
  }

  Weighed on(const Advice& advice) const {
    if (const auto precedent = best_precedent(advice)) {
      if (is_faster(*precedent)) return measured(advice, *precedent);
      if (refutes(*precedent, 1)) return {.no_faster = precedent->log->run};
    }
    Weighed rest;
    for (const Advice::Part& part : advice.parts()) {
      const auto precedent = best_precedent(Advice().add_part(part));
      if (precedent && refutes(*precedent, 0)) {
        rest.no_faster = precedent->log->run;
        continue;
      }
      rest.advice.add_part(part);
      if (precedent && is_faster(*precedent) && precedent->is_exact && precedent->also.empty()) {
        rest.advice.add(fmt::format("With that alone, {} takes {}.", precedent->log->run->id,
                                    format_seconds(precedent->wall_s)));
      }
    }
    if (rest.no_faster != nullptr && !shows_any(own_, rest.advice.settings())) rest.advice = {};
    return rest;
  }

 private:
  bool is_faster(const Precedent& precedent) const {
    const Run& log = *precedent.log->run;
    return precedent.wall_s < (1 - least_real_gain) * *run_.wall_s &&
           beats(*at_length_of(log, run_), run_);
  }

  bool refutes(const Precedent& precedent, std::size_t most_other_differences) const {
    return !is_faster(precedent) && precedent.is_near &&
           precedent.also.size() <= most_other_differences;
  }

  /// More or other hardware than was advised explains any gain.
  bool has_like_hardware(const Run& other, const Settings& advised) const {
    if (names(advised, key_of(Layout::gpus))) return true;
    const bool changes_layout =
        std::ranges::any_of(advised, [](const Setting& each) { return is_of_layout(each.name); });
    const bool has_like_cores =
        factor_between(other.cores.value_or(0), run_.cores.value_or(0)) < about_as_many;
    if (!changes_layout)
      return other.gpus == run_.gpus && other.nodes == run_.nodes && has_like_cores;
    if (other.nodes > run_.nodes && run_.nodes) return false;
    // Where the GPUs are not counted, more cores for more ranks may have come with more of them.
    if (!other.gpus || !run_.gpus) return has_like_cores || other.ranks <= run_.ranks;
    return other.gpus == run_.gpus;
  }

  /// Whether a count has moved from this run's towards the advised value.
  bool has_moved(const Setting& wanted, std::int64_t theirs, Precedent& precedent) const {
    const Count own = own_.get(Parameter<std::int64_t>{wanted.name.c_str()});
    const auto* target = std::get_if<std::int64_t>(&wanted.value);
    if (!own) return false;
    if (target == nullptr) return wanted.value == Value("more") ? theirs > own : theirs < own;
    precedent.is_near = precedent.is_near && factor_between(theirs, *target) <= about_as_many;
    return factor_between(theirs, *target) < factor_between(*own, *target);
  }

  /// Of a sentence's counts the first one decides, since the others follow from it.
  std::optional<Precedent> as_precedent(const RelatedLog& log, const Advice& advice) const {
    Precedent precedent{&log};
    bool has_changed = false;
    for (const Advice::Part& part : advice.parts()) {
      bool count_has_moved = false;
      for (const Setting& wanted : part.settings) {
        const auto theirs = log.settings.find(wanted.name);
        if (theirs == log.settings.end() && !own_.contains(wanted.name)) continue;
        if (theirs == log.settings.end()) return std::nullopt;
        const auto* count = std::get_if<std::int64_t>(&theirs->second);
        const bool is_same = theirs->second == wanted.value;
        if (!is_same &&
            (count == nullptr || !(count_has_moved || has_moved(wanted, *count, precedent))))
          return std::nullopt;
        const bool differs = !own_.is(wanted.name, theirs->second);
        has_changed = has_changed || differs;
        count_has_moved = count_has_moved || (differs && count != nullptr);
        precedent.is_exact = precedent.is_exact && is_same;
      }
    }
    if (!has_changed || !has_like_hardware(*log.run, advice.settings())) return std::nullopt;
    precedent.wall_s = *at_length_of(*log.run, run_)->wall_s;
    precedent.also = other_differences(log, advice.settings());
    return precedent;
  }

  Names other_differences(const RelatedLog& log, const Settings& advised) const {
    Names found;
    for (const auto& [name, value] : log.settings) {
      if (own_.contains(name) && !own_.is(name, value) && !names(advised, name) &&
          name != key_of(Layout::ranks_per_gpu) && !(changes_launch(advised) && is_of_layout(name)))
        found.push_back(in_words(name, value));
    }
    return found;
  }

  /// The one that differs least otherwise, and of those the fastest.
  std::optional<Precedent> best_precedent(const Advice& advice) const {
    std::optional<Precedent> best;
    const auto order = [](const Precedent& each) {
      return std::pair(each.also.size(), each.wall_s);
    };
    for (const RelatedLog* log : logs_) {
      const auto precedent = as_precedent(*log, advice);
      if (precedent && (!best || order(*precedent) < order(*best))) best = precedent;
    }
    return best;
  }

  /// The saving belongs to the log's own counts, so they replace the advised ones.
  Advice as_it_ran(const Advice& advice, const RelatedLog& log) const {
    Settings settings;
    Names words;
    Advice all = advice;
    if (changes_launch(advice.settings()))
      all.add("", {setting::more(Layout::ranks), setting::more(Layout::threads)});
    for (Setting each : all.settings()) {
      if (!log.settings.contains(each.name) || own_.is(each.name, log.settings.at(each.name)))
        continue;
      each.value = log.settings.at(each.name);
      settings.push_back(each);
      words.push_back(in_words(each.name, each.value));
    }
    return Advice().add("Run it with " + join(words, ", ") + ".").add("", settings);
  }

  Weighed measured(const Advice& advice, const Precedent& precedent) const {
    const Run& log = *precedent.log->run;
    Advice told;
    Advice unshown;
    for (const Advice::Part& part : advice.parts()) {
      if (shows_any(precedent.log->settings, part.settings)) {
        told.add_part(part);
      } else {
        (part.settings.empty() && unshown.empty() && precedent.is_exact ? told : unshown)
            .add_part(part);
      }
    }
    if (!precedent.is_exact) told = as_it_ran(advice, *precedent.log);
    told.add(fmt::format("{} ran that way, and takes {}{}.", log.id,
                         format_seconds(precedent.wall_s),
                         lengths_if_different(log, run_) ? " for as many steps" : ""));
    if (!precedent.also.empty())
      told.add("It also has " + join(precedent.also, ", ") + ", which may be part of its gain.");
    return {told.append(unshown), &log, *run_.wall_s - precedent.wall_s};
  }

  const Run& run_;
  Parameters own_;
  std::vector<const RelatedLog*> logs_;
};

std::string as_alternative(std::string text) {
  // A name keeps its capital.
  if (text.size() > 1 && text[1] >= 'a' && text[1] <= 'z')
    text.replace(0, 1, lower_case(text.substr(0, 1)));
  return "Otherwise, " + text;
}

}  // namespace

LogIndex::LogIndex(const Runs& runs, const Advisor& (*advisor_for)(const Run&)) {
  std::map<Names, RelatedLogs> repeats;
  for (const Run& run : runs) {
    if (!run.is_timed() || !is_a_log(run) || run.made_no_steps()) continue;
    const RelatedLog log{&run, settings_in(run, advisor_for(run))};
    Names identity = job_of(run);
    identity.insert(identity.end(), {run.work().label(), log.settings.label(), setup_of(run),
                                     std::to_string(run.nodes.value_or(0))});
    repeats[identity].push_back(log);
  }
  for (auto& [identity, same] : repeats) {
    const Run& first = *same[0].run;
    std::ranges::sort(
        same, {}, [&](const RelatedLog& each) { return at_length_of(*each.run, first)->wall_s; });
    by_job_[job_of(first)].push_back(same[same.size() / 2]);
  }
}

const RelatedLogs& LogIndex::near(const Run& run) const {
  static const RelatedLogs none;
  const auto found = is_a_log(run) ? by_job_.find(job_of(run)) : by_job_.end();
  return found == by_job_.end() ? none : found->second;
}

Names weighed_hints(const Run& run, const RelatedLogs& logs, const Advisor& advisor) {
  if (advisor.hints == nullptr) return {};
  Names left;
  for (const Advice& hint : advisor.hints(run)) {
    if (hint.empty()) continue;
    const Weighed weighed =
        run.is_timed() ? RemedyCheck(run, logs, advisor).on(hint) : Weighed{hint};
    if (weighed.advice.empty()) continue;
    left.push_back(hint.text());
    if (weighed.faster != nullptr) {
      left.back() += fmt::format("; {} makes such a change, and saves {}", weighed.faster->id,
                                 format_seconds(weighed.saves_s));
    }
  }
  return left;
}

Weighed weigh(const std::vector<Advice>& remedies, const Run& run, const RelatedLogs& logs,
              const Advisor& advisor) {
  const RemedyCheck check(run, logs, advisor);
  std::vector<Weighed> left;
  const Run* no_faster = nullptr;
  for (const Advice& remedy : remedies) {
    Weighed weighed = check.on(remedy);
    if (no_faster == nullptr) no_faster = weighed.no_faster;
    if (!weighed.advice.empty()) left.push_back(std::move(weighed));
  }
  std::ranges::stable_partition(left, [](const Weighed& each) { return each.faster != nullptr; });
  Weighed result = left.empty() ? Weighed() : left[0];
  result.no_faster = no_faster;
  // Two remedies may lead to one log.
  const auto next = std::find_if(
      left.begin() + (left.empty() ? 0 : 1), left.end(),
      [&](const Weighed& each) { return each.faster == nullptr || each.faster != result.faster; });
  if (next != left.end()) result.otherwise = as_alternative(next->advice.text());
  return result;
}

}  // namespace gpugap
