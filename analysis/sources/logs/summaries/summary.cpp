#include "sources/logs/summaries/summary.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <functional>
#include <numeric>
#include <set>
#include <utility>

#include "profile/figures.hpp"
#include "results/facts.hpp"
#include "results/log_facts.hpp"
#include "sources/profiles/cuda_names.hpp"
#include "sources/profiles/recording.hpp"
#include "support/display.hpp"
#include "support/text.hpp"

namespace gpugap::summaries {
namespace {

using namespace profiles;
using profile::Tally;
using Of = SummaryRow::Of;

/// Rounding loses some of a long table's percentages.
constexpr double whole_percent = 95;

Tally launches_in(const SummaryRow& row) {
  return {.calls = row.count, .launches = row.count, .timed = row.count, .gpu_s = row.total};
}

/// From "[CUDA memcpy HtoD]" or "[CUDA memcpy Host-to-Device]".
std::string copy_named(const std::string& operation) {
  if (contains(operation, "memset")) return "memset";
  const std::string way = operation.substr(operation.rfind(' ') + 1);
  const std::size_t to = std::min(way.find("to"), way.size());
  const std::size_t target = way.find_first_not_of("to-", to);
  const auto end = [](bool is_host) { return is_host ? "host" : device_memory; };
  return fmt::format("memcpy {} to {}", end(way.starts_with('H')),
                     end(target != std::string::npos && way[target] == 'H'));
}

CallName waiting_elsewhere() {
  return {CallGroup::sync, CallUse::work, "other waiting for kernels"};
}

class SummaryRows {
 public:
  explicit SummaryRows(const Summary& summary) : summary_(summary) {
    for (const auto& [name, row] : summary.of(Of::call))
      calls_.emplace_back(api_call_named(name), row);
  }

  profile::Rank rank();
  double calls_of(std::string_view name) const;
  double seconds_in(Of table) const;

 private:
  Tally& row(const CallName& name) {
    profile::CallTally& call = tally_.calls[name];
    call.on_device = name.use != CallUse::range && !name.name.starts_with("MPI_");
    return call.shapes[""];
  }
  SummaryRow sum_of(const std::function<bool(const ApiCall&)>& qualifies) const;
  bool has_slow_first_call(const ApiCall& call, const SummaryRow& figures) const;
  void take_out_first_calls();
  void add_unseen_waiting();
  void add_kernels();
  void add_copies();
  void add_other_calls();
  void infer_repeats();
  void distribute(const SummaryRow& calls, const std::vector<Tally*>& work,
                  const CallName& otherwise);

  const Summary& summary_;
  std::vector<std::pair<ApiCall, SummaryRow>> calls_;
  profile::RankTally tally_;
  bool has_fft_kernels_ = false;
};

SummaryRow SummaryRows::sum_of(const std::function<bool(const ApiCall&)>& qualifies) const {
  SummaryRow sum;
  for (const auto& [call, figures] : calls_) {
    if (!qualifies(call)) continue;
    sum.total += figures.total;
    sum.count += figures.count;
    sum.longest_s = std::max(sum.longest_s, figures.longest_s);
  }
  return sum;
}

double SummaryRows::seconds_in(Of table) const {
  double seconds = 0;
  for (const auto& [name, figures] : summary_.of(table)) seconds += figures.total;
  return seconds;
}

double SummaryRows::calls_of(std::string_view name) const {
  return sum_of([&](const ApiCall& call) { return call.row.name == name; }).count;
}

/// The slowest call of a kind, if it is unlike the rest and cannot have been waiting for the GPU.
bool SummaryRows::has_slow_first_call(const ApiCall& call, const SummaryRow& figures) const {
  constexpr double far_longer = 5;
  const double rest_s = (figures.total - figures.longest_s) / std::max(figures.count - 1, 1.0);
  if (figures.longest_s < std::max(shortest_context_s, far_longer * rest_s)) return false;
  const double kernels_s = seconds_in(Of::kernel);
  if (call.role == ApiRole::transfer)
    return figures.longest_s > 2 * (kernels_s + seconds_in(Of::memory));
  const auto can_wait = [](const ApiCall& each) {
    return each.row.group == CallGroup::sync || each.gives_work();
  };
  if (call.row.use == CallUse::release)
    return kernels_s - sum_of(can_wait).total <= figures.longest_s / 2;
  return call.may_hide_context();
}

/// One of them makes the context, unless the program does that itself. Others load libraries.
void SummaryRows::take_out_first_calls() {
  std::vector<std::pair<ApiCall, SummaryRow>*> slow;
  for (auto& each : calls_) {
    if (has_slow_first_call(each.first, each.second)) slow.push_back(&each);
  }
  std::ranges::sort(slow, std::greater(), [](const auto* each) { return each->second.longest_s; });
  bool has_context =
      sum_of([](const ApiCall& call) { return call.makes_context; }).total >= shortest_context_s;
  for (auto* each : slow) {
    auto& [call, figures] = *each;
    // A program's only allocation of pinned memory may well take that long by itself.
    if (has_context && figures.count == 1 && call.row.group == CallGroup::alloc) continue;
    CallName name = context_made_in(call);
    if (std::exchange(has_context, true)) name.name = "one slow call of " + call.row.name;
    row(name) += {.calls = 1, .thread_s = figures.longest_s};
    figures.total -= std::exchange(figures.longest_s, 0);
    --figures.count;
  }
}

/// Kernels take their time whether or not the host waits for them in a call.
void SummaryRows::add_unseen_waiting() {
  const auto may_wait = [](const ApiCall& call) {
    return call.row.group == CallGroup::sync || call.row.use == CallUse::release ||
           (call.gives_work() && call.role != ApiRole::transfer);
  };
  const double copying_s =
      sum_of([](const ApiCall& call) { return call.role == ApiRole::transfer; }).total;
  const double seen_s = sum_of(may_wait).total + std::max(copying_s - seconds_in(Of::memory), 0.0);
  if (const double rest_s = seconds_in(Of::kernel) - seen_s; rest_s > 0)
    row(waiting_elsewhere()).thread_s += rest_s;
}

/// A call that blocks takes as long as its work, and the rest is the same for each.
void SummaryRows::distribute(const SummaryRow& calls, const std::vector<Tally*>& work,
                             const CallName& otherwise) {
  Tally all;
  for (const Tally* each : work) all += *each;
  if (all.calls == 0 && calls.count > 0)
    row(otherwise) += {.calls = calls.count, .thread_s = calls.total};
  const double blocking_s =
      otherwise.group == CallGroup::copy ? std::min(calls.total, all.gpu_s) : 0;
  for (Tally* each : work) {
    each->thread_s = (calls.total - blocking_s) * each->calls / all.calls +
                     (blocking_s > 0 ? blocking_s * each->gpu_s / all.gpu_s : 0);
  }
  // What else the slowest call holds, such as loading code, was paid once.
  if (!work.empty() && otherwise.group != CallGroup::copy) {
    for (Tally* each : work) each->first_s = calls.longest_s * each->calls / all.calls;
  }
}

void SummaryRows::add_kernels() {
  SummaryRow launches = sum_of([](const ApiCall& call) { return call.role == ApiRole::launch; });
  const SummaryRow graphs = sum_of([](const ApiCall& call) { return call.role == ApiRole::graph; });
  std::map<std::string, SummaryRow> kernels = summary_.of(Of::kernel);
  SummaryRow all;
  for (const auto& [name, kernel] : kernels)
    all = {.total = all.total + kernel.total, .count = all.count + kernel.count};
  if (summary_.gpu_percent > 0 && summary_.gpu_percent < whole_percent) {
    const double percent =
        std::accumulate(kernels.begin(), kernels.end(), 0.0,
                        [](double sum, const auto& each) { return sum + each.second.percent; });
    kernels["kernels that were left out"] = {
        .total = percent > 0 ? all.total * (100 - summary_.gpu_percent) / percent : 0,
        .count = std::max(launches.count - all.count, 1.0)};
  }
  const CallName graph = api_call_named("cudaGraphLaunch").row;
  if (graphs.count > 0) row(graph) = {.calls = graphs.count, .thread_s = graphs.total};
  const bool are_in_graphs = graphs.count > 0 && all.count > 2 * launches.count;
  std::set<Tally*> work;
  for (const auto& [text, kernel] : kernels) {
    const std::string name = printable(kernel_named(text));
    const CallGroup group = group_of_kernel(name);
    Tally figures = launches_in(kernel);
    has_fft_kernels_ = has_fft_kernels_ || group == CallGroup::fft;
    if (are_in_graphs) {
      tally_.inner[name + " in " + graph.name] += figures;
      figures.calls = 0;
      row(graph) += figures;
      continue;
    }
    if (group == CallGroup::blas || group == CallGroup::conv) count_library_kernel(figures, name);
    work.insert(&(row({group, CallUse::work, name}) += figures));
  }
  // A launch takes far less than this, unless the queue is full.
  constexpr double slowest_launch_s = 30e-6;
  const double blocked_s = launches.total - launches.longest_s - slowest_launch_s * launches.count;
  if (blocked_s > 0 && all.total > blocked_s) {
    launches.total -= blocked_s;
    row(waiting_elsewhere()).thread_s += blocked_s;
  }
  distribute(launches, {work.begin(), work.end()}, api_call_named("cudaLaunchKernel").row);
}

void SummaryRows::add_copies() {
  std::map<std::string, std::vector<Tally*>> work;
  for (const auto& [operation, figures] : summary_.of(Of::memory)) {
    Tally launches = launches_in(figures);
    if (summary_.of(Of::sizes).contains(operation))
      launches.bytes = summary_.of(Of::sizes).at(operation).total;
    if (contains(operation, "Unified")) {  // Its time is within the kernels'.
      tally_.inner[printable(operation)] = launches;
      continue;
    }
    const CallName name{CallGroup::copy, CallUse::work, copy_named(operation)};
    if (!tally_.calls.contains(name))
      work[name.name == "memset" ? "Memset" : "Memcpy"].push_back(&row(name));
    row(name) += launches;
    profile::read_ends(name.name, tally_.calls[name]);
  }
  for (const std::string kind : {"Memcpy", "Memset"}) {
    const auto is_such = [&](const ApiCall& call) {
      return call.role == ApiRole::transfer && contains(call.row.name, kind);
    };
    distribute(sum_of(is_such), work[kind], {CallGroup::copy, CallUse::work, "cuda" + kind});
  }
}

void SummaryRows::add_other_calls() {
  const bool churns = sum_of([](const ApiCall& call) {
                        return call.role == ApiRole::unload;
                      }).count >= churning_unloads;
  for (const auto& [call, figures] : calls_) {
    if (call.gives_work() || figures.count == 0) continue;
    row(call.is_of_a_module() && churns ? module_churn(call.role, has_fft_kernels_) : call.row) +=
        {.calls = figures.count, .thread_s = figures.total};
  }
  for (const auto& [name, figures] : summary_.of(Of::mpi))
    row(mpi_call_named(printable(name))) += {.calls = figures.count, .thread_s = figures.total};
  for (const auto& [name, figures] : summary_.of(Of::range))
    row({CallGroup::other, CallUse::range, printable(name)}) +=
        {.calls = figures.count, .thread_s = figures.total};
}

/// A summary has no order. But a program that frees this many blocks seldom holds them all at once.
void SummaryRows::infer_repeats() {
  constexpr double many_releases = 200;
  for (const CallGroup group : {CallGroup::alloc, CallGroup::fft}) {
    const CallUse takes = group == CallGroup::alloc ? CallUse::work : CallUse::plan;
    std::map<CallUse, double> counts;
    for (auto& [name, call] : tally_.calls)
      counts[name.use] += name.group == group ? call.shapes[""].calls : 0;
    const double repeats = std::min(counts[takes], counts[CallUse::release]);
    for (auto& [name, call] : tally_.calls) {
      if (name.group != group || name.use != takes || repeats < many_releases) continue;
      Tally& figures = call.shapes[""];
      figures.repeat_calls = figures.calls * repeats / counts[takes];
      figures.repeat_s = figures.thread_s * repeats / counts[takes];
      call.repeats_are = group == CallGroup::fft
                             ? reloaded_fft_modules
                             : "allocations are freed again, presumably in a loop";
    }
  }
}

profile::Rank SummaryRows::rank() {
  take_out_first_calls();
  add_kernels();
  add_copies();
  add_other_calls();
  add_unseen_waiting();
  infer_repeats();
  Tally all;
  for (auto& [name, call] : tally_.calls) {
    Tally& figures = call.shapes[""];
    figures.wall_s = figures.thread_s;
    if (name.use != CallUse::range) all.wall_s += figures.wall_s;
    if (name.group != CallGroup::copy) all.gpu_s += figures.gpu_s;  // Copies may overlap kernels.
  }
  profile::Rank rank{.tally = std::move(tally_), .wall_s = std::max(all.wall_s, all.gpu_s)};
  settle(rank);
  return rank;
}

void note_limits(Run& run, const Summary& summary) {
  RunDetails& details = run.details;
  details.set(facts::time_is_partial, true);
  details.set(facts::unprinted_routines, Names{"host", "io", "mpi"});
  details.set(facts::unchecked,
              Names{"the host's own work, and the GPU's idle time",
                    "whether copies use pageable memory", "how well the kernels fill the GPU"});
  for (const auto& [percent, what] : {std::pair{summary.gpu_percent, "the GPU's time"},
                                      {summary.call_percent, "the CUDA API time"}}) {
    if (percent > 0 && percent < whole_percent)
      details.append(facts::caveats,
                     fmt::format("has a table that is cut short, whose rows hold {:.0f}% of {}",
                                 percent, what));
  }
  if (summary.unread_rows > 0)
    details.append(facts::caveats,
                   fmt::format("has {} whose figures do not agree, and which were left out",
                               counted(summary.unread_rows, "row")));
}

}  // namespace

const std::map<std::string, SummaryRow>& Summary::of(Of kind) const {
  static const std::map<std::string, SummaryRow> none;
  return rows.contains(kind) ? rows.at(kind) : none;
}

Run run_of(const Summary& summary) {
  Run run{.device = Device::gpu, .details = {{facts::gpu_vendor, nvidia_gpu}}};
  const std::size_t blank = std::min(summary.command.find(' '), summary.command.size());
  run.program = std::filesystem::path(summary.command.substr(0, blank)).filename();
  if (!summary.command.empty()) {
    run.details.set(facts::command, summary.command);
    run.parameters[profile::arguments_key] = std::string(trim(summary.command.substr(blank)));
  }
  for (const auto& [name, kernel] : summary.of(Of::kernel)) {
    const std::int64_t generation = generation_of_kernel(name);
    if (generation > run.details.get(facts::least_gpu_generation).value_or(0))
      run.details.set(facts::least_gpu_generation, generation);
  }
  SummaryRows rows(summary);
  double migrated_bytes = summary.migrated_bytes;
  for (const auto& [name, sizes] : summary.of(Of::sizes))
    migrated_bytes += contains(name, "Unified") ? sizes.total : 0;
  constexpr double least_fault_share = 0.1;
  const bool faults_are_cheap =
      summary.migration_s > 0 &&
      summary.migration_s < least_fault_share * rows.seconds_in(Of::kernel);
  if (migrated_bytes > 0 && !faults_are_cheap && rows.calls_of("cudaMemPrefetchAsync") == 0)
    run.details.set(facts::migrated_bytes, migrated_bytes);
  const bool lacks_kernels =
      summary.of(Of::kernel).empty() &&
      (rows.calls_of("unnamed kernel") > 0 || summary.of(Of::memory).empty());
  const bool lacks_graphs = summary.of(Of::kernel).empty() && rows.calls_of("cudaGraphLaunch") > 0;
  const std::vector<profile::Rank> ranks{rows.rank()};
  profile::add_routines(run, ranks, 0, {});
  run.by_rank = {};
  note_limits(run, summary);
  if (summary.of(Of::call).empty() || lacks_kernels || lacks_graphs) {
    run.status = Status::incomplete;
    run.reason = summary.saw_no_kernels && summary.of(Of::kernel).empty()
                     ? "nvprof recorded no kernel: none ran, or it could not see them"
                     : fmt::format("the summary lacks its table of {}",
                                   summary.of(Of::call).empty() ? "CUDA API calls" : "kernels");
  } else {
    run.wall_s = ranks[0].wall_s;
  }
  return run;
}

}  // namespace gpugap::summaries
