#include "findings/measured.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compare/attribution.hpp"
#include "results/statistics.hpp"
#include "results/tuning_facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

/// All that sets a trial apart from its variant, the steps below it included.
Settings settings_of(const Run& tried, const Run& variant) {
  Settings settings;
  for (const auto& [key, value] : tried.parameters) {
    const bool follows = std::ranges::count(tried.terms.of_the_ranks, key) > 0 &&
                         !tried.remedy.changes.contains(key);
    const bool is_setting = !is_tuned(tried) || std::ranges::count(tried.swept_keys, key) > 0;
    if (is_setting && !follows && !variant.parameters.is(key, value))
      settings.push_back(setting::case_key(key, value));
  }
  return settings;
}

/// A change that helped at first, and was undone after another, was never the cause. What it saved
/// goes to the change that made it needless.
void drop_detours(std::map<std::string, Measured>& by_finding, const Run& variant) {
  std::erase_if(by_finding, [&](const auto& entry) {
    const Measured& detour = entry.second;
    if (detour.after == nullptr || !detour.after->remedy.kept) return false;
    const auto is_as_written = [&](const auto& change) {
      return variant.parameters.is(change.first, change.second);
    };
    if (!std::ranges::all_of(detour.changes, is_as_written)) return false;
    for (auto& [id, other] : by_finding) {
      if (other.after == nullptr || other.after->id != detour.after->remedy.after) continue;
      other.before = std::min(other.before, detour.before);  // Runs lie in the order that they ran.
      other.after = detour.after;
      other.saves_s += detour.saves_s;
      break;
    }
    return true;
  });
}

bool helped(const Run& tried, const Run& before) {
  // tune has run its doubtful trials again, and keeps none that alters the result.
  if (!is_tuned(tried) || tried.remedy.alters_answer) return beats(tried, before);
  return tried.remedy.kept && tried.is_timed() && before.is_timed();
}

}  // namespace

std::map<std::string, Measured> measured_remedies(const Run& run, const Runs& all) {
  std::map<std::string, Measured> by_finding;
  std::map<std::string, std::vector<const Run*>> others;
  for (const Run& tried : all) {
    const Run* before = tried.remedy.of == run.id ? find_run(all, tried.remedy.after) : nullptr;
    if (before == nullptr || !(tried.is_timed() || is_tuned(tried))) continue;
    Measured& measured = by_finding[tried.remedy.finding];
    if (!tried.remedy.kept && !is_tuned(tried)) others[tried.remedy.finding].push_back(&tried);
    if (!helped(tried, *before)) continue;
    const double saves_s = *before->wall_s - *tried.wall_s;
    const bool builds_on =
        tried.remedy.kept && measured.after != nullptr && measured.after->remedy.kept;
    if (!builds_on && !tried.remedy.kept && saves_s <= measured.saves_s) continue;
    if (!builds_on) measured = {.before = before};
    // A step that sets a key again replaces the advice that set it before.
    if (builds_on && std::ranges::any_of(tried.remedy.changes, [&](const auto& change) {
          return measured.after->remedy.changes.contains(change.first);
        })) {
      measured.texts.pop_back();
    }
    measured.after = &tried;
    measured.changes = measured.changes.with(tried.remedy.changes);
    measured.saves_s += saves_s;
    measured.texts.push_back(tried.remedy.text);
  }
  drop_detours(by_finding, run);
  for (auto& [id, measured] : by_finding) {
    for (const Run* other : others[id]) {
      if (measured.after == nullptr || other == measured.after ||
          other->remedy.after != measured.before->id)
        continue;
      measured.texts.push_back(fmt::format("(With {} instead, it takes {}.)",
                                           other->remedy.changes.label(),
                                           format_seconds(*other->wall_s)));
    }
  }
  return by_finding;
}

Finding::Fix measured_fix(const Measured& measured, const Run& variant) {
  const Settings settings = settings_of(*measured.after, variant);
  const std::string rerun = "Rerun it with " + join(Names(settings.size(), "--set {}"), " ") + ".";
  return {.advice =
              Advice().add(join(measured.texts, " ")).add(is_tuned(variant) ? "" : rerun, settings),
          .basis = Basis::measured,
          .saves_s = measured.saves_s,
          .run = measured.after->id,
          .alters_answer = measured.after->remedy.alters_answer};
}

Proof saves_a_real_share(const Measured& measured) {
  return {measured.saves_s >= least_gain * *measured.before->wall_s};
}

Proof saves_a_small_share(const Measured& measured) {
  return {measured.saves_s >= least_known_gain * *measured.before->wall_s};
}

Finding from_measurement(const std::string& id, const Subject& subject, const Measured& measured,
                         const Proof& proof) {
  const Routines steps = steps_in(subject.run, nullptr);
  // Remedies that were kept before this one may have done away with the run's largest routine.
  const auto largest = std::ranges::max_element(steps, {}, [&](const Routine* step) {
    const Routine* then = measured.before->routine(step->key());
    return then == nullptr ? 0 : then->seconds();
  });
  std::string routine = largest == steps.end() ? "" : (*largest)->name;
  for (const Kind kind : {Kind::fft, Kind::blas, Kind::conv}) {
    if (const auto work = subject.of_kind(kind); !work.empty() && work[0]->role == Role::step)
      routine = work[0]->name;
  }
  // A routine that the remedy did away with is what it was about.
  for (const Routine* step : steps) {
    if (measured.before->routine(step->key()) != nullptr &&
        measured.after->routine(step->key()) == nullptr)
      routine = step->name;
  }
  const Parameters& changes = measured.changes;
  Names keys;
  for (const auto& [key, value] : changes) keys.push_back(key);
  const bool is_job = is_tuned(subject.run);
  const auto told = [&](const Parameters& values) {
    return is_job ? setting::in_words(values) : values.label();
  };
  const Parameters before = measured.before->parameters.only(keys);
  return Finding{.id = id,
                 .routine = is_job ? "" : routine,
                 .time_s = measured.saves_s,
                 .lost_s = measured.saves_s,
                 .evidence = fmt::format("With {} it takes {}, and with {} only {}.{}",
                                         before.empty() ? "the default" : told(before),
                                         format_seconds(*measured.before->wall_s), told(changes),
                                         format_seconds(*measured.after->wall_s),
                                         proof.also.empty() ? "" : " " + proof.also),
                 .remedy = measured_fix(measured, subject.run)};
}

}  // namespace gpugap
