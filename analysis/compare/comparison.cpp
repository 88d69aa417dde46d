#include "compare/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "compare/drift.hpp"
#include "compare/energy.hpp"
#include "compare/matching.hpp"
#include "compare/reference.hpp"
#include "compare/stages.hpp"
#include "results/facts.hpp"
#include "results/statistics.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

bool has_figures(const Run& run) {
  if (run.is_loop()) return run.is_timed();
  if (run.made_no_steps()) return false;
  return run.is_timed() || !run.routines.empty() || !run.iterations_s.empty();
}

std::vector<Group> group_by_work(const Runs& runs, bool sorts_logs) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> index;
  for (const Run& run : runs) {
    if (run.is_remedy() || !has_figures(run)) continue;
    const std::string work = run.is_specified() ? run.program + " " + run.work().label() : "";
    const auto [entry, is_new] = index.emplace(work, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&run);
  }
  if (const auto jobs = index.find(""); jobs != index.end()) {
    const auto place = groups.begin() + static_cast<std::ptrdiff_t>(jobs->second);
    const std::vector<Group> stages = group_jobs(*place, sorts_logs);
    groups.insert(groups.erase(place), stages.begin(), stages.end());
  }
  return groups;
}

bool answers_to(const Run& run, const std::string& name) {
  return run.id == name || run.name == name || run.file() == name || is_from(run, name);
}

const Run* choose_baseline(const Group& group, const std::string& wanted) {
  if (!wanted.empty()) {
    auto named = std::ranges::find(group, wanted, &Run::id);
    if (named == group.end())
      named = std::ranges::find_if(group, [&](auto* run) { return answers_to(*run, wanted); });
    if (named != group.end()) return *named;
  }
  const auto first_gpu = std::ranges::find(group, Device::gpu, &Run::device);
  if (first_gpu == group.end()) return group.front();
  const Run& gpu = **first_gpu;
  return *std::ranges::min_element(group, {}, [&](const Run* run) {
    if (run->device != Device::cpu) return std::pair(true, 0.0);
    return std::pair(false, run->is_timed() ? *at_length_of(*run, gpu)->wall_s : HUGE_VAL);
  });
}

void check_baseline_name(const Runs& runs, const std::string& wanted) {
  Names names;
  for (const Run& run : runs) {
    if (run.is_remedy()) continue;
    if (answers_to(run, wanted) && has_figures(run)) return;
    if (!answers_to(run, wanted) && std::ranges::count(names, run.name) == 0)
      names.push_back(run.name);
  }
  const auto unusable =
      std::ranges::find_if(runs, [&](const Run& run) { return answers_to(run, wanted); });
  if (unusable != runs.end()) {
    throw InputError(fmt::format(
        "--baseline {}: that run cannot be the baseline: {}", wanted,
        unusable->is_remedy() ? "it is a remedy"
                              : (unusable->is_timed() ? "it made no steps" : unusable->reason)));
  }
  throw InputError(
      fmt::format("--baseline {}: no run has that name; {}", wanted, suggest(wanted, names)));
}

void warn_of_breakdown(const Run& run, Names& warnings) {
  constexpr double clearly = 1.1;
  const double rows = total_seconds(steps_in(run, nullptr));
  if (rows > clearly * *run.wall_s + 5 * run.resolution_s.value_or(0)) {
    warnings.push_back(fmt::format(
        "The routines of {} add up to {}, more than its {}: {}", run.id, format_seconds(rows),
        format_seconds(*run.wall_s),
        run.breakdown_s
            ? "they were timed in a separate pass, which timer overhead or noise made longer."
            : "some of its timers overlap, or the table is from another run."));
  }
  if (run.resolution_s >= 60.0)
    warnings.push_back(fmt::format("The total of {} is in whole minutes.", run.id));
  if (std::ranges::any_of(run.routines, [](const Routine& r) { return !r.wall_s && r.cpu_s; })) {
    warnings.push_back(fmt::format(
        "{} lacks wall times for some routines; their CPU times are used instead.", run.id));
  }
}

void warn_of_one_sided_rows(Comparison& result) {
  Names limits;
  for (const Run* run : {result.baseline, result.candidate}) {
    Names absent;
    for (const Loss& row : result.attribution) {
      if (!row.is_remainder && run->routine(row.key) == nullptr) absent.push_back(row.name);
    }
    if (absent.empty() || run->coverage.listing != Listing::some) continue;
    if (const auto shortest = run->details.get(facts::shortest_printed_s)) {
      limits.push_back(fmt::format("under {} in {}", format_seconds(*shortest), run->id));
    } else {
      result.warnings.push_back(
          fmt::format("{} has no timer for {}. If it did that work, the time is in 'other'.",
                      run->id, join(absent, ", ")));
    }
  }
  if (limits.empty()) return;
  result.warnings.push_back("Short routines are not printed (" + join(limits, ", ") +
                            "). A row that one side lacks may have run there, as part of 'other'.");
}

void warn_of_lengths(Comparison& result) {
  const Run& base = *result.baseline;
  const Run& candidate = *result.candidate;
  if (const auto& lengths = result.per_step) {
    result.warnings.push_back(fmt::format(
        "The lengths differ, {} against {}, so the two are compared per step: the baseline's {} is "
        "scaled to {}{}.",
        counted(lengths->candidate_steps, lengths->name), lengths->baseline_steps,
        format_seconds(*base.wall_s), format_seconds(*result.scaled_baseline().wall_s),
        base.details.has(facts::step_spans) ? ", an estimate that does not scale one-off work"
                                            : ""));
  } else if (base.program == candidate.program &&
             base.parameters.get(keys::steps).has_value() !=
                 candidate.parameters.get(keys::steps).has_value()) {
    result.warnings.emplace_back(
        "Only one of the two says how many steps it made, so their lengths may differ.");
    if (result.matched == true) result.matched.reset();
  }
}

void compare_totals(Comparison& result) {
  const RunView own_baseline = own_times(result.scaled_baseline());
  const RunView own_candidate = own_times(*result.candidate);
  const Run& baseline = *own_baseline;
  const Run& candidate = *own_candidate;
  warn_of_lengths(result);
  const double gap = *candidate.wall_s - *baseline.wall_s;
  result.ratio = *candidate.wall_s / *baseline.wall_s;
  result.gap_s = gap;
  result.noise_s = noise_between(baseline, candidate) + drift_between(baseline, candidate);
  result.outcome = Outcome::tie;
  if (std::abs(gap) > result.noise_s) result.outcome = gap < 0 ? Outcome::faster : Outcome::slower;
  if (result.outcome != Outcome::tie && is_second_launch(baseline, candidate)) {
    result.warnings.emplace_back(
        "Both are the same case with the same layout, so the difference comes from the machine, "
        "its other load, the binding or the software. If you changed none of these, launch both "
        "again.");
  }
  result.attribution = attribute(baseline, candidate);

  if (iterations_differ(baseline, candidate) && result.matched != false) {
    for (const Loss& row : result.attribution) {
      if (row.more_calls_s)
        result.more_calls_s = result.more_calls_s.value_or(0) + *row.more_calls_s;
    }
    result.warnings.push_back(fmt::format("The iteration counts differ: {} against {}.",
                                          *candidate.details.get(facts::iterations),
                                          *baseline.details.get(facts::iterations)));
  }
  if (result.outcome == Outcome::faster && baseline.setup_s &&
      candidate.setup_s > baseline.setup_s) {
    result.passes_to_repay =
        std::llround(std::ceil((*candidate.setup_s - *baseline.setup_s) / -gap));
  }
  warn_of_breakdown(*own_times(*result.baseline), result.warnings);
  warn_of_breakdown(candidate, result.warnings);
  warn_of_one_sided_rows(result);
}

void compare_iterations(Comparison& result) {
  for (const Run* run : {result.baseline, result.candidate}) {
    if (!run->is_timed()) {
      result.warnings.push_back(fmt::format("{} has no final total{}.", run->id,
                                            run->reason.empty() ? "" : ": " + run->reason));
    } else if (run->details.holds(facts::time_is_partial)) {
      result.warnings.push_back(run->id + " has no total time, only the time of its CUDA calls.");
    }
  }
  const auto& base = result.baseline->iterations_s;
  const auto& other = result.candidate->iterations_s;
  const auto count = std::min(std::ssize(base), std::ssize(other));
  const auto mean = [&](const std::vector<double>& seconds) {
    return std::accumulate(seconds.begin(), seconds.begin() + count, 0.0) /
           static_cast<double>(count);
  };
  if (count > 0 && mean(base) > 0 && mean(other) > 0)
    result.iterations = {count, mean(base), mean(other)};
}

}  // namespace

Comparison compare(const Run& baseline, const Run& candidate) {
  Match found = match(baseline, candidate);
  Comparison result{.baseline = &baseline,
                    .candidate = &candidate,
                    .matched = found.matched,
                    .warnings = std::move(found.warnings),
                    .per_step = lengths_if_different(baseline, candidate),
                    .scaled = at_length_of(baseline, candidate)};
  result.routines = compare_routines(result.scaled_baseline(), candidate);
  have_like_totals(baseline, candidate) ? compare_totals(result) : compare_iterations(result);
  compare_energy(result);
  return result;
}

std::vector<Comparison> compare_all(const Runs& runs, const std::string& baseline) {
  if (!baseline.empty()) check_baseline_name(runs, baseline);
  std::vector<Comparison> comparisons;
  for (const Group& group : group_by_work(runs, baseline.empty())) {
    const Run* base = choose_baseline(group, baseline);
    for (const Run* run : group) {
      if (run != base) comparisons.push_back(compare(*base, *run));
    }
  }
  return comparisons;
}

}  // namespace gpugap
