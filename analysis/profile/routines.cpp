#include "profile/routines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "profile/figures.hpp"
#include "profile/framework.hpp"
#include "profile/gpu_use.hpp"
#include "profile/groups.hpp"
#include "profile/sampled_rows.hpp"
#include "results/facts.hpp"
#include "support/display.hpp"
#include "support/text.hpp"

namespace gpugap::profile {
namespace {

double cost_of(const Tally& tally) { return std::max(tally.wall_s, tally.gpu_s); }

/// The costliest first, and then the commonest.
Names chief_shapes(const std::map<std::string, Tally>& shapes, std::size_t costliest,
                   std::size_t commonest) {
  Names all;
  for (const auto& [text, tally] : shapes) {
    if (!text.empty()) all.push_back(text);
  }
  std::ranges::stable_sort(all, std::greater(),
                           [&](const std::string& text) { return cost_of(shapes.at(text)); });
  Names by_calls = all;
  std::ranges::stable_sort(by_calls, std::greater(),
                           [&](const std::string& text) { return shapes.at(text).calls; });
  by_calls.resize(std::min(by_calls.size(), commonest));
  all.resize(std::min(all.size(), costliest));
  for (const std::string& text : by_calls) {
    if (std::ranges::count(all, text) == 0) all.push_back(text);
  }
  return all;
}

Tally total_of(const Rank& rank, Group group) {
  Tally sum;
  for (const auto& [name, call] : rank.tally.calls) {
    if (name.group != group || name.use == Use::range) continue;
    Tally part = call.total;
    // So that the calls of fft are its transforms.
    const Kind kind = kind_of(group, name.use);
    if (kind == Kind::plan || kind == Kind::setup) part.calls = 0;
    sum += part;
  }
  sum.wall_s += sampled_seconds(rank.tally, group);
  return sum;
}

void add_purpose(RoutineDetails& details, const CallName& name) {
  if (name.use == Use::release) details.set(facts::routine::releases, true);
  if (name.use == Use::compile) details.set(facts::routine::compiles, true);
  if (name.group == Group::sync && name.name.ends_with("Query"))
    details.set(facts::routine::polls, true);
  if (name.name.ends_with("MallocManaged") || name.name.ends_with("MemPrefetchAsync"))
    details.set(facts::routine::manages_memory, true);
  if (name.name == profiler_name) details.set(facts::routine::is_profiling, true);
}

class Builder {
 public:
  Builder(Run& run, const std::vector<Rank>& ranks, std::size_t shown, CountersAsked asked)
      : run_(run),
        ranks_(ranks),
        shown_(shown),
        asked_(asked),
        columns_(ranks.size()),
        gpu_(ranks[shown]) {
    taken_.insert(call_group_names.begin(), call_group_names.end());
    for (const Rank& rank : ranks) {
      for (const auto& [name, call] : rank.tally.calls) {
        CallTally& sum = all_[name];
        sum.on_device = sum.on_device || call.on_device;
        sum.from = call.from;
        sum.to = call.to;
        sum.repeats_are = call.repeats_are;
        sum.total += call.total;
        for (const auto& [text, shape] : call.shapes) sum.shapes[text] += shape;
      }
      for (const auto& [name, tally] : rank.tally.inner) inner_[name] += tally;
    }
  }

  void build() {
    for (const Group group : groups_as_listed) add_group(group);
    gpu_.describe(run_.details);
    add_inner_kernels();
    for (const RankTable& row : columns_) {
      for (const auto table : {&RankTable::wall_s, &RankTable::gpu_s, &RankTable::calls})
        (run_.by_rank.*table)
            .insert((run_.by_rank.*table).end(), (row.*table).begin(), (row.*table).end());
    }
  }

 private:
  /// Absent where it is not known.
  using Figures = std::function<std::optional<Tally>(const Rank&)>;

  Routine& add(Routine routine, const Figures& figures_of) {
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
      const std::optional<Tally> tally = figures_of(ranks_[rank]);
      columns_[rank].wall_s.push_back(tally && routine.wall_s ? tally->wall_s : NAN);
      columns_[rank].calls.push_back(tally && routine.calls ? tally->calls : NAN);
      columns_[rank].gpu_s.push_back(tally && tally->has_gpu_time() ? tally->gpu_s : NAN);
    }
    const std::optional<Tally> tally = figures_of(ranks_[shown_]);
    routine.wall_s = tally && routine.wall_s ? Seconds(tally->wall_s) : std::nullopt;
    routine.calls = tally && routine.calls ? Count(std::llround(tally->calls)) : std::nullopt;
    if (routine.place == Place::device) routine.gpu_calls = routine.calls;
    if (tally && routine.role != Role::frame) add_figures(routine, *tally);
    return run_.routines.emplace_back(std::move(routine));
  }

  /// A kernel or a range may have any name, and C++ names can fill pages.
  std::string unique(std::string name) {
    constexpr std::size_t longest = 400;
    if (name.size() > longest) name = printable(name.substr(0, longest)) + "...";
    name = or_unnamed(name);
    std::string free = name;
    for (int copy = 2; !taken_.insert(free).second; ++copy)
      free = fmt::format("{} ({})", name, copy);
    return free;
  }

  static Tally unnamed_part_of(const Rank& rank) {
    Tally rest{.wall_s = rank.wall_s};
    for (const auto& [name, call] : rank.tally.calls)
      rest.wall_s -= name.group == Group::other ? 0 : call.total.wall_s;
    for (const Group each : groups_as_listed) rest.wall_s -= sampled_seconds(rank.tally, each);
    if (rest.wall_s < 1e-9) rest.wall_s = 0;
    return rest;
  }

  void add_group(Group group) {
    std::vector<CallName> names;
    std::set<Place> places;
    std::int64_t gpu_calls = 0;
    for (const auto& [name, call] : all_) {
      if (name.group != group) continue;
      names.push_back(name);
      places.insert(call.on_device ? Place::device : Place::host);
      const auto own = ranks_[shown_].tally.calls.find(name);
      if (call.on_device && name.use == Use::work && own != ranks_[shown_].tally.calls.end())
        gpu_calls += std::llround(own->second.total.calls);
    }
    const std::vector<SampledRow> sampled = sampled_rows(ranks_, shown_, group, gpu_);
    if (!sampled.empty()) places.insert(Place::host);
    if (group == Group::other) {
      add({.name = name_of(group), .role = Role::frame, .wall_s = 0}, unnamed_part_of);
    } else if (!places.empty() || (group == Group::io && has_notable_io(ranks_[shown_]))) {
      Routine& parent = add(
          {.name = name_of(group),
           .kind = kind_of(group, Use::work),
           .role = group == Group::host ? Role::frame : Role::step,
           .calls = names.empty() || group == Group::setup ? Count() : 0,
           .wall_s = 0,
           .place = places.size() == 1 && group != Group::host ? *places.begin() : Place::unknown},
          [&](const Rank& rank) { return total_of(rank, group); });
      if (places.size() > 1 && parent.calls) parent.gpu_calls = gpu_calls;
      if (names.empty()) add_sampled_sum(parent.details, ranks_[shown_].tally, group);
      if (group == Group::io) add_file_bytes(parent.details, ranks_[shown_]);
      // These say something only of one call.
      parent.details.erase(facts::routine::repeat_calls);
      parent.details.erase(facts::routine::repeat_s);
      parent.details.erase(facts::routine::separate_bias_s);
      parent.details.erase(facts::routine::gpu_fill);
    }
    std::ranges::stable_sort(names, std::greater(),
                             [&](const CallName& name) { return cost_of(all_.at(name).total); });
    for (const CallName& name : names) add_call(name);
    for (const SampledRow& row : sampled) {
      add(row.routine,
          [&](const Rank& rank) { return Tally{.wall_s = row.by_rank[&rank - ranks_.data()]}; });
    }
  }

  void add_call(const CallName& name) {
    const CallTally& sum = all_.at(name);
    const bool range = name.use == Use::range;
    const Routine like{
        .name = unique(name.name),
        .kind = kind_of(name.group, name.use),
        .parent = name_of(name.group),
        .role = range ? Role::total : Role::step,
        .calls = 0,
        .wall_s = 0,
        .place = range ? Place::unknown : (sum.on_device ? Place::device : Place::host)};
    const auto call_of = [&](const Rank& rank) {
      const auto found = rank.tally.calls.find(name);
      return found == rank.tally.calls.end() ? nullptr : &found->second;
    };
    Routine& call = add(like, [&](const Rank& rank) {
      return call_of(rank) == nullptr ? Tally() : call_of(rank)->total;
    });
    add_counters(call.details, sum.total, asked_);
    if (const CallTally* own = call_of(ranks_[shown_])) {
      add_callers(call.details, own->sampled);
      gpu_.add_idle_time(call.details, own->sampled.time);
    }
    if (const Names costliest = chief_shapes(sum.shapes, 1, 0);
        name.group == Group::kernel && !costliest.empty()) {
      add_launch_shape(call.details, costliest[0], sum.shapes.at(costliest[0]));
    }
    add_purpose(call.details, name);
    if (!sum.repeats_are.empty()) call.details.set(facts::routine::repeats_are, sum.repeats_are);
    if (!sum.from.empty())
      call.details.add({{facts::routine::from, sum.from}, {facts::routine::to, sum.to}});

    // The sizes of kernels and allocations matter only where they differ and cost.
    const bool minor = name.group == Group::kernel || name.group == Group::alloc;
    if (minor && (sum.shapes.size() < 2 || cost_of(sum.total) < 0.01 * ranks_[shown_].wall_s))
      return;
    for (const std::string& text : chief_shapes(sum.shapes, 6, 2)) {
      Routine shape = like;
      shape.parent = like.name;
      shape.name = unique(like.name.substr(0, like.name.find_first_of("<(")) + " " + text);
      shape.details.set(facts::routine::shape, text);
      Routine& added = add(shape, [&](const Rank& rank) -> std::optional<Tally> {
        if (call_of(rank) == nullptr) return Tally();
        const auto found = call_of(rank)->shapes.find(text);
        if (found != call_of(rank)->shapes.end()) return found->second;
        return call_of(rank)->dropped_shapes ? std::nullopt : std::optional(Tally());
      });
      add_launch_shape(added.details, text, sum.shapes.at(text));
      added.details.annotate(
          keys_of_shape(text, sum.shapes.at(text)).with(added.details.by_name()));
    }
  }

  void add_inner_kernels() {
    constexpr std::size_t most = 50;
    for (const std::string& name : chief_shapes(inner_, most, 0)) {
      Routine& kernel =
          add({.name = unique(name), .role = Role::total, .calls = 0, .place = Place::device},
              [&](const Rank& rank) {
                const auto found = rank.tally.inner.find(name);
                return found == rank.tally.inner.end() ? Tally() : found->second;
              });
      kernel.details.erase(facts::routine::thread_s);
      add_counters(kernel.details, inner_.at(name), asked_);
    }
  }

  Run& run_;
  const std::vector<Rank>& ranks_;
  std::size_t shown_;
  CountersAsked asked_;
  std::map<CallName, CallTally> all_;  ///< Summed over the ranks.
  std::map<std::string, Tally> inner_;
  std::set<std::string> taken_;
  std::vector<RankTable> columns_;  ///< For each rank.
  GpuUse gpu_;
};

}  // namespace

// All ranks end together, so the slowest is the one that spends least time waiting in MPI.
std::size_t busiest_of(const std::vector<Rank>& ranks) {
  const auto busy_s = [](const Rank& rank) {
    double seconds = rank.wall_s;
    for (const auto& [name, call] : rank.tally.calls)
      seconds -= name.group == Group::mpi ? call.total.wall_s : 0;
    return seconds;
  };
  return std::ranges::max_element(ranks, {}, busy_s) - ranks.begin();
}

void add_routines(Run& run, const std::vector<Rank>& ranks, std::size_t shown,
                  CountersAsked asked) {
  Builder(run, ranks, shown, asked).build();
  run.details.set(facts::unexplained_s, run.routine(name_of(Group::other))->wall_s);
  if (const auto& samples = ranks[shown].tally.samples) {
    if (ranks[shown].tally.functions != Functions::unseen)
      run.details.set(facts::stack_samples, count_samples(ranks[shown].tally));
    run.overview = samples->overview;
    if (samples->compilations > 0) {
      run.details.add({{facts::compilations, std::llround(samples->compilations)},
                       {facts::last_compilation_s, samples->last_compilation_s}});
    }
  }
  if (run.device == Device::gpu)
    run.details.set(facts::written_in,
                    framework_names.at(static_cast<std::size_t>(framework_of(ranks[shown].tally))));
}

void describe(Run& run) {
  run.coverage = {.rows = Rows::calls,
                  .listing = Listing::all,
                  .sees_functions = run.details.has(facts::stack_samples)};
  for (Routine& routine : run.routines) {
    if (routine.key() == name_of(Group::other))
      routine.details.set(facts::routine::is_remainder, true);
  }
}

void drop_minor_rows(RankTally& rank) {
  if (rank.samples) fold_minor_rows(*rank.samples);
  for (auto& [name, call] : rank.calls) {
    const Names kept = chief_shapes(call.shapes, 24, 8);
    call.dropped_shapes = std::erase_if(call.shapes, [&](const auto& shape) {
                            return std::ranges::count(kept, shape.first) == 0;
                          }) > 0;
  }
}

}  // namespace gpugap::profile
