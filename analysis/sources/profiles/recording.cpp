#include "sources/profiles/recording.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "profile/groups.hpp"
#include "results/facts.hpp"
#include "results/log_facts.hpp"
#include "sources/profiles/scopes.hpp"
#include "support/display.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap::profiles {
namespace {

/// Rules and views are made for hundreds of rows, and a compiler's kernels may be thousands.
void fold_minor_calls(profile::RankTally& rank) {
  constexpr std::size_t most_of_a_group = 300;
  std::map<CallGroup, std::vector<std::pair<double, CallName>>> groups;
  for (const auto& [name, call] : rank.calls) {
    double cost_s = 0;
    for (const auto& [text, shape] : call.shapes) cost_s += std::max(shape.wall_s, shape.gpu_s);
    groups[name.group].emplace_back(cost_s, name);
  }
  for (auto& [group, calls] : groups) {
    std::ranges::sort(calls, std::greater());
    for (std::size_t i = most_of_a_group; i < calls.size(); ++i) {
      const auto minor = rank.calls.extract(calls[i].second);
      if (minor.key().use == CallUse::range) continue;
      profile::CallTally& rest =
          rank.calls[{group, minor.key().use, "smaller " + profile::name_of(group) + " rows"}];
      rest.on_device = minor.mapped().on_device;
      rest.sampled.time += minor.mapped().sampled.time;
      for (const auto& [text, shape] : minor.mapped().shapes) rest.shapes[""] += shape;
    }
  }
}

void count_resources(Run& run, const std::vector<RecordedRank>& ranks) {
  std::set<std::string> hosts;
  std::set<std::pair<std::string, std::string>> gpus;
  std::size_t uses = 0;
  bool by_uuid = true;
  for (const RecordedRank& each : ranks) {
    hosts.insert(each.host);
    uses += each.gpus.size();
    for (const std::string& gpu : each.gpus) {
      gpus.emplace(each.host, gpu);
      by_uuid = by_uuid && !parse_integer(gpu);
    }
  }
  if (ranks.size() == 1 || !hosts.contains("")) run.nodes = std::ssize(hosts);
  // Ranks that see one GPU each all call it 0.
  if (!gpus.empty() && (by_uuid || gpus.size() == uses)) run.gpus = std::ssize(gpus);
}

void note_missing_ranks(Run& run, const std::vector<RecordedRank>& ranks) {
  constexpr std::size_t most_named = 8;
  Integers numbers;
  for (const RecordedRank& each : ranks) {
    if (each.number && numbers.size() < most_named) numbers.push_back(*each.number);
  }
  run.details.append(
      facts::caveats,
      fmt::format("holds {} of its {} ranks{}{}. Give the other ranks' files too, to see whether "
                  "they wait for each other",
                  ranks.size(), *run.ranks,
                  numbers.empty() ? ""
                                  : fmt::format(" ({}{})", fmt::join(numbers, ", "),
                                                ranks.size() > most_named ? ", ..." : ""),
                  ranks.size() > 1 ? ", which are renumbered from 0 here" : ""));
}

void count_unnamed_code(Run& run) {
  const Routine* unnamed = run.routine(profile::name_of(CallGroup::host) + "/" + unnamed_code);
  if (unnamed == nullptr) return;
  run.details.set(facts::unexplained_s,
                  *run.details.get(facts::unexplained_s) + unnamed->wall_s.value_or(0));
}

}  // namespace

bool Recording::goes_with(const Recording& other) const {
  constexpr double clock_skew_s = 1;
  const auto is_new = [&](const RecordedRank& each) {
    return each.number && std::ranges::none_of(ranks, [&](const RecordedRank& own) {
             return !own.number || own.number == each.number;
           });
  };
  const bool are_apart = when && other.when &&
                         (when->second + clock_skew_s < other.when->first ||
                          other.when->second + clock_skew_s < when->first);
  return run.source == other.run.source && run.program == other.run.program &&
         run.ranks == other.run.ranks && job == other.job && !are_apart &&
         std::ranges::all_of(other.ranks, is_new);
}

void Recording::add(Recording other) {
  if (other.run.device == Device::gpu && run.device == Device::cpu) {
    other.run.id = other.run.name = run.id;
    run = std::move(other.run);
  }
  std::ranges::move(other.ranks, std::back_inserter(ranks));
}

Run run_named(const std::string& file, const char* source) {
  const std::string name = std::filesystem::path(file).filename();
  return {.id = name, .name = name, .source = source, .details = {{facts::file, file}}};
}

void settle_unshown_device(Run& run, std::optional<Device> given, const std::string& remedy) {
  if (run.device == Device::gpu && given == Device::cpu)
    throw FormatError("it holds a GPU's work, so it cannot be read --as-cpu");
  if (given) {
    run.device = *given;
    run.details.set(facts::device_was_given, true);
  } else if (run.device == Device::cpu && !remedy.empty()) {
    run.details.set(facts::device_not_shown, remedy);
  }
}

void settle(profile::Rank& rank) {
  fold_minor_calls(rank.tally);
  profile::settle_timeline(rank.tally, rank.wall_s);
  profile::drop_minor_rows(rank.tally);
}

void describe_gpu(Run& run, const GpuModel& gpu) {
  if (!gpu.name.empty()) run.details.set(facts::gpu_model, printable(gpu.name));
  if (gpu.generation > 0) run.details.set(facts::gpu_generation, gpu.generation);
  if (gpu.processors <= 0)
    run.details.append(facts::unchecked, "how well the kernels fill the GPU");
}

Run run_of(Recording recording) {
  Run run = std::move(recording.run);
  std::ranges::stable_sort(recording.ranks, {}, &RecordedRank::number);
  const auto held = std::ssize(recording.ranks);
  run.ranks = std::max(run.ranks.value_or(1), held);
  if (held == run.ranks) {
    count_resources(run, recording.ranks);
  } else {
    note_missing_ranks(run, recording.ranks);
  }
  std::vector<profile::Rank> ranks;
  for (RecordedRank& each : recording.ranks) ranks.push_back(std::move(each.rank));
  run.bindings.resize(ranks.size(), {.gpu_name = run.details.get(facts::gpu_model).value_or("")});
  const std::size_t shown = profile::busiest_of(ranks);
  // Each rank's profiler has its own start and end.
  run.wall_s = ranks[shown].wall_s;
  if (held > 1) run.details.set(facts::shown_rank, static_cast<std::int64_t>(shown));
  profile::add_routines(run, ranks, shown, {});
  count_unnamed_code(run);
  if (run.details.get(facts::startup_s) == 0.0) run.details.set(facts::is_excerpt, true);
  return run;
}

void describe(Run& run) {
  profile::describe(run);
  run.coverage.sees_bindings = true;
  run.terms = {.noted = {profile::arguments_key}};
}

}  // namespace gpugap::profiles
