#include "sources/spools/merge.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "profile/gpu_use.hpp"
#include "profile/groups.hpp"
#include "profile/routines.hpp"
#include "results/energy.hpp"
#include "results/facts.hpp"
#include "sources/spools/rows.hpp"
#include "support/text.hpp"

namespace gpugap::spools {
namespace {

using namespace profile;

std::string library_of(std::string_view group) {
  if (group == "fft") return "FFTW or cuFFT";
  if (group == "blas") return "BLAS";
  return group == "mpi" ? "MPI" : "cuDNN";
}

void add_lines(std::set<std::string>& list, const std::string& text, char separator) {
  for (const std::string_view line : split(text, separator)) {
    if (!line.empty()) list.emplace(line);
  }
}

class Merger {
 public:
  void add(const spool::Snapshot& snapshot);
  /// After at least one snapshot.
  Run finish();

 private:
  void note_ending(const spool::Snapshot& snapshot);
  void add_resources(Run& run) const;
  void add_energy(Run& run) const;
  void add_blind_spots(Run& run) const;

  Run run_;
  std::int64_t launched_ = 1;
  std::vector<Rank> ranks_;
  std::map<std::string, std::set<std::string>> cores_;  ///< By host.
  std::map<std::string, std::vector<int>> faults_;
  std::map<std::string, std::set<std::string>> facts_;
  EnergyReadings energy_;
  std::uint64_t calls_lost_ = 0;
  CountersAsked asked_;
};

void Merger::add(const spool::Snapshot& snapshot) {
  if (ranks_.empty()) {
    run_ = {.id = snapshot.fact("name"),
            .name = snapshot.fact("name"),
            .source = source_name,
            .program = snapshot.fact("program"),
            .threads = parse_integer(snapshot.fact("threads"))};
    if (run_.threads < 1) run_.threads.reset();
    run_.parameters[arguments_key] = snapshot.fact("arguments");
    if (snapshot.facts.contains("command"))
      run_.details.set(facts::command, snapshot.fact("command"));
    asked_ = {.flops = snapshot.head.flops != 0, .bytes = snapshot.head.bytes != 0};
  }
  launched_ = std::max<std::int64_t>(launched_, snapshot.head.ranks);
  for (const spool::LaneState& lane : snapshot.lanes)
    launched_ = std::max<std::int64_t>(launched_, lane.ranks);
  calls_lost_ += snapshot.head.calls_lost;
  add_lines(facts_["unseen"], snapshot.fact("unseen"), '\n');
  add_lines(facts_["static"], snapshot.fact("static"), ',');
  std::set<std::string> cores;
  add_lines(cores, snapshot.fact("cores"), ',');
  cores_[snapshot.fact("host")].insert(cores.begin(), cores.end());
  note_ending(snapshot);
  std::ranges::move(energy_readings_in(snapshot.fact("energy")), std::back_inserter(energy_));

  std::map<int, RankTally> tallies = tally(snapshot);
  for (auto& [number, counts] : tallies) {
    Rank rank{.tally = std::move(counts),
              .wall_s = snapshot.head.wall_s,
              .binding = {.host = snapshot.fact("host")}};
    // Where it started the launcher, gpugap's own processors and time are not a rank's.
    if (tallies.size() == 1) {
      rank.cpu_s = snapshot.head.cpu_s;
      rank.bytes_read = parse_integer(snapshot.fact("bytes_read"));
      rank.bytes_written = parse_integer(snapshot.fact("bytes_written"));
      rank.binding.cpus = snapshot.fact("cpus");
      if (!cores.empty()) rank.binding.cores = std::ssize(cores);
    }
    for (const auto& [name, values] : rank.tally.facts)
      facts_[name].insert(values.begin(), values.end());
    rank.sampling_s =
        parse_number(snapshot.fact("sampling_s")).value_or(0) / static_cast<double>(tallies.size());
    if (const auto gpus = rank.tally.facts.find("gpu"); gpus != rank.tally.facts.end()) {
      rank.gpu_seen_throughout = !rank.tally.facts.contains("left_gpu");
      const std::string& gpu = *gpus->second.begin();
      rank.binding.gpu_uuid = gpu.substr(0, gpu.find(' '));
      rank.binding.gpu_name = trim(gpu.substr(rank.binding.gpu_uuid.size()));
    }
    rank.tally.facts = {};
    settle_timeline(rank.tally, rank.wall_s);
    drop_minor_rows(rank.tally);
    ranks_.push_back(std::move(rank));
  }
}

void Merger::note_ending(const spool::Snapshot& snapshot) {
  const std::string fault =
      snapshot.facts.contains("ending") ? snapshot.fact("ending") : "had not ended when last seen";
  if (!fault.empty()) faults_[fault].push_back(snapshot.head.rank);
}

void Merger::add_resources(Run& run) const {
  run.ranks = launched_;
  for (const Rank& rank : ranks_) run.bindings.push_back(rank.binding);
  const auto gpus = facts_.find("gpu");
  const bool works = gpus != facts_.end() && std::ranges::any_of(ranks_, gives_gpu_work);
  if (works || facts_.contains("blind_gpu") || facts_.contains("left_gpu")) {
    run.device = Device::gpu;
  } else if (gpus != facts_.end()) {
    run.details.set(facts::only_looked_at_gpu, true);
    for (Binding& binding : run.bindings) binding.gpu_name = binding.gpu_uuid = "";
  }
  if (const auto generations = facts_.find("gpu_generation"); works && generations != facts_.end())
    run.details.set(facts::gpu_generation, parse_integer(*generations->second.begin()));
  if (std::ssize(ranks_) < launched_) return;
  run.nodes = std::ssize(cores_);
  for (const auto& [host, cores] : cores_) {
    if (!cores.empty()) run.cores = run.cores.value_or(0) + std::ssize(cores);
  }
  if (gpus != facts_.end() && run.device == Device::gpu) run.gpus = std::ssize(gpus->second);
}

void Merger::add_energy(Run& run) const {
  if (run.status != Status::ok) return;
  EnergyWindow window{.nodes = std::ssize(cores_), .seconds = *run.wall_s};
  // A rank that the tracer could not follow may have had any GPU.
  if (run.gpus > 0 && !facts_.contains("blind_gpu")) {
    for (const std::string& gpu : facts_.at("gpu"))
      window.gpus.insert(gpu.substr(0, gpu.find(' ')));
  }
  run.details.add(energy_of(energy_, window));
}

void Merger::add_blind_spots(Run& run) const {
  Names unseen(facts_.at("unseen").begin(), facts_.at("unseen").end());
  std::set<std::string> groups = facts_.at("static");
  for (const std::string& group : groups) {
    unseen.push_back(fmt::format("Calls to {}, which is linked statically into the program.",
                                 library_of(group)));
  }
  const bool loaded = facts_.contains("program");
  const auto has_calls = [](const Rank& rank) { return !rank.tally.calls.empty(); };
  const bool mostly_unnamed = run.details.get(facts::unexplained_s) > *run.wall_s / 2;
  if (!loaded || (mostly_unnamed && std::ranges::none_of(ranks_, has_calls))) {
    unseen.emplace_back(loaded
                            ? "Any call at all. The program uses none of the traced libraries, "
                              "links them statically, or "
                              "was started in a way that drops LD_PRELOAD."
                            : "Any call at all: the tracer was never loaded. The program is linked "
                              "statically, or is set-user-ID.");
    for (const Group group : groups_as_listed) groups.insert(name_of(group));
  } else if (launched_ > 1 && run.routine("mpi") == nullptr && groups.insert("mpi").second) {
    unseen.emplace_back(
        "MPI. The ranks do not use it, link it statically, or call it by other names.");
  }
  if (const auto blind = facts_.find("blind_gpu"); blind != facts_.end()) {
    unseen.push_back("Kernels, copies and all device times: the program started CUDA, but " +
                     *blind->second.begin() + ".");
    groups.insert({"kernel", "copy", "alloc", "sync"});
  }
  if (const auto left = facts_.find("left_gpu"); left != facts_.end())
    unseen.push_back("Kernels and copies from the time when " + *left->second.begin() + ".");
  if (run.routine("cudaMallocManaged") != nullptr)
    unseen.emplace_back(
        "The migration of managed memory, which is included in the kernels' times.");
  for (const char* copy :
       {"cudaMemPrefetchAsync", "cudaMemcpyBatchAsync", "cudaMemcpy3DBatchAsync"}) {
    if (run.routine(copy) != nullptr) unseen.push_back(fmt::format("The GPU's time in {}.", copy));
  }
  if (run.routine("cudaGraphLaunch") != nullptr)
    unseen.emplace_back("The kernels inside CUDA graphs. Each graph is timed as a whole.");
  if (calls_lost_ > 0)
    unseen.push_back(fmt::format(
        "{} calls, because the tracer had no room for more routines or threads.", calls_lost_));
  const auto counted_kernel = [](const Routine& routine) {
    return routine.details.has(facts::routine::counter_samples);
  };
  if ((asked_.flops || asked_.bytes) && std::ranges::none_of(run.routines, counted_kernel) &&
      std::ranges::none_of(
          unseen, [](const std::string& gap) { return gap.starts_with("Hardware counters"); })) {
    unseen.emplace_back("Hardware counters: no GPU kernel ran, or none that --kernels matches.");
  }
  std::erase_if(groups, [&](const std::string& group) { return run.routine(group) != nullptr; });
  if (!unseen.empty()) run.details.set(facts::unseen, unseen);
  if (!groups.empty())
    run.details.set(facts::unprinted_routines, Names(groups.begin(), groups.end()));
}

Run Merger::finish() {
  Run run = std::move(run_);
  Names faults;
  for (const auto& [fault, ranks] : faults_) {
    const std::string others =
        ranks.size() > 1 ? " and " + counted(std::ssize(ranks) - 1, "other") : "";
    faults.push_back(launched_ == 1 ? "the program " + fault
                                    : fmt::format("rank {}{}: {}", ranks[0], others, fault));
  }
  if (std::ssize(ranks_) < launched_)
    faults.push_back(fmt::format("{} of {} ranks were traced", ranks_.size(), launched_));
  run.reason = join(faults, "; ");
  if (!faults.empty()) run.status = Status::incomplete;

  const auto shown = ranks_.begin() + static_cast<std::ptrdiff_t>(busiest_of(ranks_));
  run.wall_s = std::ranges::max_element(ranks_, {}, &Rank::wall_s)->wall_s;
  shown->wall_s = *run.wall_s;
  if (shown->cpu_s > 0) run.details.set(facts::cpu_s, shown->cpu_s);
  if (launched_ > 1 && std::ssize(ranks_) == launched_)
    run.details.set(facts::shown_rank, shown - ranks_.begin());
  add_resources(run);
  add_energy(run);
  shown->gpu_seen_throughout = shown->gpu_seen_throughout && run.device == Device::gpu;
  // The hooks' estimate misses what CUDA's profiling costs, which samples find.
  run.details.set(facts::overhead_s,
                  std::max(shown->tally.overhead_s, GpuUse(*shown).tracer_s()) + shown->sampling_s);
  add_routines(run, ranks_, shown - ranks_.begin(), asked_);
  add_blind_spots(run);
  return run;
}

}  // namespace

Run merge(const spool::SpoolFolder& folder) {
  Merger merger;
  folder.for_each_snapshot([&](const spool::Snapshot& snapshot) { merger.add(snapshot); });
  return merger.finish();
}

}  // namespace gpugap::spools
