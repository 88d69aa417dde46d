#include "sources/spools/rows.hpp"

#include <algorithm>

#include "profile/figures.hpp"
#include "spool/range_names.hpp"
#include "support/display.hpp"
#include "support/function_names.hpp"
#include "support/kernel_names.hpp"
#include "support/text.hpp"

namespace gpugap::spools {
namespace {

using namespace profile;
using spool::Row;

std::string name_of(const spool::Snapshot& snapshot, const Row& row) {
  std::string name(snapshot.text_at(row.name));
  name = row.site == spool::Site::launch ? kernel_name_of(name) : demangled(name);
  return name.empty() ? "unnamed" : printable(name);
}

Tally device_part(const spool::Snapshot& snapshot, std::size_t index) {
  const Row& row = snapshot.rows[index];
  if (row.site != spool::Site::launch) return {};
  const auto launches = static_cast<double>(row.calls);
  Tally part{.launches = launches, .timed = row.device.timed(), .counters = row.counters};
  if (part.timed > 0) {
    part.gpu_s = row.device.total_s(launches);
    part.gpu_variance = row.device.total_variance(launches);
  } else if (row.counters.samples > 0) {
    part.gpu_s = row.counters.seconds / row.counters.samples * launches;
  } else {
    part.unestimated = launches;
  }
  const std::string_view name = snapshot.text_at(row.name);
  part.rounds_fp32 = rounds_fp32(name);
  if (index < snapshot.warp_counters.size()) part.warps = snapshot.warp_counters[index];
  if (index < snapshot.occupancies.size()) {
    part.occupancy = snapshot.occupancies[index].filled;
    part.occupancy_limit = snapshot.occupancies[index].limit;
    find_fill(part, snapshot.text_at(row.shape));
  }
  // A program's own kernels may have any name.
  if (row.owner == 0) return part;
  count_as_part_of_call(part, name, snapshot.text_at(snapshot.rows[row.owner].shape));
  if (row.group == Group::copy && contains(name, " device to ") && !name.ends_with("device"))
    part.readbacks = launches;
  return part;
}

Tally host_part(const spool::Snapshot& snapshot, const Row& row) {
  const auto seconds = [&](std::uint64_t ticks) {
    return static_cast<double>(ticks) * snapshot.head.seconds_per_tick;
  };
  return {.calls = static_cast<double>(row.calls),
          .thread_s = seconds(row.ticks),
          .first_s = seconds(row.first_ticks),
          .repeat_calls = static_cast<double>(row.repeat_calls),
          .repeat_s = seconds(row.repeat_ticks),
          .bytes = static_cast<double>(row.bytes)};
}

/// Each row's own figures, and the device time of what it launched.
std::vector<Tally> tally_rows(const spool::Snapshot& snapshot) {
  std::vector<Tally> tallies(snapshot.rows.size());
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    const Row& row = snapshot.rows[i];
    Tally device = device_part(snapshot, i);
    tallies[i] += host_part(snapshot, row);
    tallies[i] += device;
    // Those of some of a call's kernels say nothing of the call.
    device.counters = {};
    device.warps = {};
    device.occupancy = device.occupancy_limit = 0;
    if (row.owner != 0) tallies[row.owner] += device;
  }
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    const std::uint32_t conv = snapshot.rows[i].after;
    if (conv == 0 || !adds_bias(snapshot.text_at(snapshot.rows[i].name))) continue;
    tallies[conv].bias_launches += tallies[i].calls;
    tallies[conv].bias_s += tallies[i].gpu_s;
    tallies[i].bias_s += tallies[i].gpu_s;
  }
  return tallies;
}

/// Threads that make the same call are taken to make it side by side, so the busiest gives its
/// time.
void put_on_one_timeline(CallTally& call, const std::map<int, double>& by_lane) {
  double busiest_s = 0;
  double sum_s = 0;
  for (const auto& [lane, seconds] : by_lane) {
    busiest_s = std::max(busiest_s, seconds);
    sum_s += seconds;
  }
  for (auto& [text, shape] : call.shapes)
    shape.wall_s = sum_s > 0 ? shape.thread_s * busiest_s / sum_s : 0;
}

/// The kinds of range that have so many names that they become one row.
std::set<std::string> merged_range_kinds(const spool::Snapshot& snapshot) {
  std::map<std::string, std::set<std::string>> names;
  for (const Row& row : snapshot.rows) {
    if (row.use != Use::range) continue;
    const std::string name = name_of(snapshot, row);
    names[spool::kind_of_range(name)].insert(name);
  }
  std::set<std::string> kinds;
  for (const auto& [kind, all] : names) {
    if (all.size() > spool::most_ranges_apart) kinds.insert(kind);
  }
  return kinds;
}

/// The ranks of a launcher that was started under the tracer, or else just the snapshot's own.
class Ranks {
 public:
  explicit Ranks(const spool::Snapshot& snapshot)
      : size_(snapshot.head.ranks), first_(snapshot.head.rank) {
    for (const spool::LaneState& lane : snapshot.lanes) {
      if (lane.ranks > size_ || (launched_ && lane.ranks == size_ && lane.rank < first_)) {
        size_ = lane.ranks;
        first_ = lane.rank;
        launched_ = true;
      }
    }
  }

  bool were_launched() const { return launched_; }
  bool is_launcher(int ranks) const { return launched_ && ranks != size_; }
  int first() const { return first_; }
  int of(int rank, int ranks) const { return launched_ && ranks == size_ ? rank : first_; }

 private:
  int size_;
  int first_;
  bool launched_ = false;
};

RankSamples in_plain_text(const RankSamples& samples) {
  RankSamples plain{.unnamed = samples.unnamed,
                    .covered_s = samples.covered_s,
                    .tracer_s = samples.tracer_s,
                    .tracer_unsure_s = samples.tracer_unsure_s,
                    .gpu = samples.gpu,
                    .frameworks = samples.frameworks,
                    .compilations = samples.compilations,
                    .last_compilation_s = samples.last_compilation_s,
                    .overview = samples.overview};
  for (CallPath& path : plain.overview.paths) path.name = printable(path.name);
  for (const auto& [name, routine] : samples.routines) {
    SampledRoutine& copy = plain.routines[{name.group, name.use, printable(name.name)}];
    copy.time += routine.time;
    copy.library = printable(routine.library);
    copy.file = printable(routine.file);
    copy.line = routine.line;
    for (const auto& [callee, time] : routine.callees) copy.callees[printable(callee)] += time;
    for (const auto& [caller, seconds] : routine.callers)
      copy.callers[printable(caller)] += seconds;
  }
  return plain;
}

void add_samples(const spool::Snapshot& snapshot, const Ranks& numbers,
                 std::map<int, RankTally>& ranks) {
  for (const RankSamples& samples : snapshot.samples) {
    if (numbers.is_launcher(samples.ranks)) continue;
    RankTally& rank = ranks[numbers.of(samples.rank, samples.ranks)];
    if (!rank.samples || rank.samples->covered_s < samples.covered_s)
      rank.samples = in_plain_text(samples);
    if (numbers.were_launched()) {
      rank.samples->routines[{Group::setup, Use::setup, "the launcher"}].time.wall_s =
          std::max(snapshot.head.wall_s - samples.covered_s, 0.0);
    }
    for (const auto& [index, seen] : samples.calls) {
      if (index >= snapshot.rows.size()) continue;
      const Row& row = snapshot.rows[index];
      const auto call = rank.calls.find({row.group, row.use, name_of(snapshot, row)});
      if (call == rank.calls.end()) continue;
      SampledRoutine& sum = call->second.sampled;
      sum.time += seen.time;
      sum.sightings += seen.sightings;
      for (const auto& [caller, seconds] : seen.callers) sum.callers[printable(caller)] += seconds;
    }
  }
}

}  // namespace

std::map<int, RankTally> tally(const spool::Snapshot& snapshot) {
  const Ranks numbers(snapshot);
  const auto rank_of = [&](std::size_t lane) {
    return numbers.of(snapshot.lanes[lane].rank, snapshot.lanes[lane].ranks);
  };
  std::map<int, RankTally> ranks{{numbers.first(), {}}};
  for (std::size_t lane = 0; lane < snapshot.lanes.size(); ++lane) {
    double& overhead_s = ranks[rank_of(lane)].overhead_s;
    overhead_s = std::max(overhead_s, snapshot.lanes[lane].overhead_s);
  }
  const std::vector<Tally> tallies = tally_rows(snapshot);
  const std::set<std::string> merged = merged_range_kinds(snapshot);
  std::map<CallTally*, std::map<int, double>> by_lane;
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    const Row& row = snapshot.rows[i];
    // A call of MPI moves to the row of its size, and leaves its copies on the GPU behind.
    const bool is_empty = row.calls == 0 && tallies[i].launches == 0 && row.use != Use::fact;
    if (row.name == 0 || is_empty) continue;
    RankTally& rank = ranks[rank_of(row.lane)];
    std::string name = name_of(snapshot, row);
    if (row.use == Use::range && merged.contains(spool::kind_of_range(name)))
      name = spool::kind_of_range(name);
    const std::string shape = printable(snapshot.text_at(row.shape));
    if (row.use == Use::fact) {
      rank.facts[name].insert(shape);
    } else if (row.owner != 0) {
      rank.inner[name + " in " + name_of(snapshot, snapshot.rows[row.owner])] += tallies[i];
    } else {
      CallTally& call = rank.calls[{row.group, row.use, name}];
      call.on_device = call.on_device || row.site != spool::Site::host ||
                       (tallies[i].launches > 0 && row.group != Group::mpi);
      if (row.group == Group::copy) read_ends(name, call);
      call.shapes[shape] += tallies[i];
      by_lane[&call][row.lane] += tallies[i].thread_s;
    }
  }
  for (const auto& [call, lanes] : by_lane) put_on_one_timeline(*call, lanes);
  add_samples(snapshot, numbers, ranks);
  return ranks;
}

}  // namespace gpugap::spools
