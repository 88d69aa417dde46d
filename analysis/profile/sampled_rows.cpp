#include "profile/sampled_rows.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "profile/framework.hpp"
#include "profile/groups.hpp"
#include "results/facts.hpp"

namespace gpugap::profile {
namespace {

constexpr std::size_t most_routines = 120;
constexpr std::size_t most_callees = 16;
constexpr const char* smaller_ones = "smaller ones";

/// The keys of the `most` greatest entries, the greatest first.
template <class Map, class Size>
auto greatest(const Map& entries, std::size_t most, const Size& size) {
  std::vector<typename Map::key_type> keys;
  for (const auto& [key, value] : entries) keys.push_back(key);
  std::ranges::stable_sort(keys, std::greater(),
                           [&](const auto& key) { return std::invoke(size, entries.at(key)); });
  keys.resize(std::min(keys.size(), most));
  return keys;
}

SampledTime sum_of(const RankTally& rank, Group group) {
  SampledTime sum;
  if (!rank.samples) return sum;
  for (const auto& [name, routine] : rank.samples->routines) {
    if (name.group == group) sum += routine.time;
  }
  return sum;
}

void add_time(RoutineDetails& details, const SampledTime& time, const RankTally& rank) {
  if (rank.functions != Functions::sampled) return details.set(facts::routine::samples, 0);
  const double covered_s = rank.samples ? rank.samples->covered_s : 0;
  const double one_sample_s =
      covered_s / static_cast<double>(std::max<std::int64_t>(count_samples(rank), 1));
  const double share = covered_s > 0 ? std::min(time.wall_s / covered_s, 1.0) : 0;
  details.set(facts::routine::samples, std::llround(time.samples));
  // Agreeing samples are no proof of an exact time.
  details.set(facts::routine::error_s,
              2 * std::sqrt(time.squares * (1 - share) + one_sample_s * one_sample_s));
  if (time.waiting_s > 0) details.set(facts::routine::waiting_s, time.waiting_s);
  if (time.thread_s > 0 && time.wall_s > time.waiting_s) {
    details.set(facts::routine::thread_s, time.thread_s);
    details.set(facts::routine::threads, time.thread_s / (time.wall_s - time.waiting_s));
  }
}

const SampledRoutine& seen_by(const Rank& rank, const CallName& name) {
  static const SampledRoutine unseen;
  if (!rank.tally.samples) return unseen;
  const auto found = rank.tally.samples->routines.find(name);
  return found == rank.tally.samples->routines.end() ? unseen : found->second;
}

std::vector<CallName> names_in(const std::vector<Rank>& ranks, Group group) {
  std::map<CallName, double> most_s;
  for (const Rank& rank : ranks) {
    if (!rank.tally.samples) continue;
    for (const auto& [name, routine] : rank.tally.samples->routines) {
      if (name.group == group) most_s[name] = std::max(most_s[name], routine.time.wall_s);
    }
  }
  return greatest(most_s, most_s.size(), std::identity());
}

}  // namespace

std::vector<SampledRow> sampled_rows(const std::vector<Rank>& ranks, std::size_t shown, Group group,
                                     const GpuUse& gpu) {
  std::vector<CallName> names = names_in(ranks, group);
  // Thousands of ranks may each have seen other rare functions.
  const auto own_s = [&](const CallName& name) { return seen_by(ranks[shown], name).time.wall_s; };
  names.erase(std::remove_if(names.begin() + std::min(std::ssize(names), std::ptrdiff_t{40}),
                             names.end(), [&](const CallName& name) { return own_s(name) == 0; }),
              names.end());
  std::ranges::stable_sort(names, std::greater(), own_s);

  const Framework framework = framework_of(ranks[shown].tally);
  const bool stages_copies = framework == Framework::cupy || framework == Framework::jax;
  std::vector<SampledRow> rows;
  const auto add = [&](const Routine& like, const auto& time_of) {
    SampledRow& row = rows.emplace_back(SampledRow{like});
    for (const Rank& rank : ranks) row.by_rank.push_back(time_of(rank).wall_s);
    add_time(row.routine.details, time_of(ranks[shown]), ranks[shown].tally);
  };
  for (const CallName& name : names) {
    const SampledRoutine& seen = seen_by(ranks[shown], name);
    const Routine like{.name = or_unnamed(name.name),
                       .kind = kind_of(group, name.use),
                       .parent = name_of(group),
                       .wall_s = 0,
                       .place = Place::host,
                       .path = name_of(group) + "/" + name.name};
    add(like, [&](const Rank& rank) { return seen_by(rank, name).time; });
    RoutineDetails& details = rows.back().routine.details;
    gpu.add_idle_time(details, seen.time);
    if (stages_copies && staging_seconds(seen) > 0)
      details.set(facts::routine::staging_s, staging_seconds(seen));
    add_callers(details, seen);
    if (name.use == Use::compile) details.set(facts::routine::compiles, true);
    if (group == Group::setup && (name.name == imports_name ||
                                  name.name == interpreter_start_name || name.name == exit_name))
      details.set(facts::routine::starts_interpreter, true);
    if (group == Group::setup && name.name == counters_name)
      details.set(facts::routine::is_tracing, true);
    if (!seen.library.empty()) details.set(facts::routine::library, seen.library);
    if (!seen.file.empty()) details.set(facts::routine::source_file, seen.file);
    if (seen.line > 0) details.set(facts::routine::source_line, seen.line);

    for (const std::string& callee :
         greatest(seen.callees, most_callees + 1, &SampledTime::wall_s)) {
      Routine inner = like;
      inner.name = or_unnamed(callee);
      inner.details.set(facts::routine::is_callee, true);
      inner.parent = like.path;
      inner.path = like.path + "/" + callee;
      add(inner, [&](const Rank& rank) {
        const auto& callees = seen_by(rank, name).callees;
        return callees.contains(callee) ? callees.at(callee) : SampledTime();
      });
    }
  }
  return rows;
}

double sampled_seconds(const RankTally& rank, Group group) { return sum_of(rank, group).wall_s; }

std::int64_t count_samples(const RankTally& rank) {
  if (rank.functions != Functions::sampled) return 0;
  double count = rank.samples ? rank.samples->unnamed.samples : 0;
  for (const Group group : groups_as_listed) count += sum_of(rank, group).samples;
  for (const auto& [name, call] : rank.calls) count += call.sampled.time.samples;
  return std::llround(count);
}

void add_sampled_sum(RoutineDetails& details, const RankTally& rank, Group group) {
  add_time(details, sum_of(rank, group), rank);
}

void add_callers(RoutineDetails& details, const SampledRoutine& seen) {
  constexpr std::size_t most = 4;
  const Names callers = greatest(seen.callers, most, std::identity());
  double all_s = 0;
  for (const auto& [caller, seconds] : seen.callers) all_s += seconds;
  if (!(all_s > 0)) return;
  Integers percents;
  for (const std::string& caller : callers)
    percents.push_back(std::llround(100 * seen.callers.at(caller) / all_s));
  details.add({{facts::routine::callers, callers}, {facts::routine::caller_percents, percents}});
}

bool has_notable_io(const Rank& rank) {
  constexpr std::int64_t much = 1 << 24;
  return rank.tally.samples && rank.bytes_read.value_or(0) + rank.bytes_written.value_or(0) >= much;
}

void add_file_bytes(RoutineDetails& details, const Rank& rank) {
  const std::int64_t bytes = rank.bytes_read.value_or(0) + rank.bytes_written.value_or(0);
  if (bytes <= 0) return;
  details.set(facts::routine::bytes_read, rank.bytes_read);
  details.set(facts::routine::bytes_written, rank.bytes_written);
  // MPI may write through another rank, or past the system calls that are counted.
  details.set(facts::routine::bytes,
              std::max(bytes, details.get(facts::routine::bytes).value_or(0)));
}

void fold_minor_rows(RankSamples& samples) {
  std::map<CallName, SampledRoutine> kept;
  const auto wall_s = [](const SampledRoutine& routine) { return routine.time.wall_s; };
  for (const CallName& name : greatest(samples.routines, most_routines, wall_s))
    kept.insert(samples.routines.extract(name));
  for (const auto& [name, routine] : samples.routines)
    kept[{name.group, Use::work, smaller_ones}].time += routine.time;
  for (auto& [name, routine] : kept) {
    std::map<std::string, SampledTime> callees;
    for (const std::string& callee : greatest(routine.callees, most_callees, &SampledTime::wall_s))
      callees.insert(routine.callees.extract(callee));
    for (const auto& [callee, time] : routine.callees) callees[smaller_ones] += time;
    routine.callees = std::move(callees);
  }
  samples.routines = std::move(kept);
}

}  // namespace gpugap::profile
