#include "sources/profiles/sweep.hpp"

#include <queue>

#include "sources/profiles/api_history.hpp"
#include "sources/profiles/call_rows.hpp"
#include "sources/profiles/host_clock.hpp"
#include "sources/profiles/operators.hpp"
#include "sources/profiles/scopes.hpp"
#include "support/kernel_names.hpp"

namespace gpugap::profiles {
namespace {

using Row = CallRows::Row;

struct OpenCall {
  Row row;
  Interval when;
  SampledTime time;
};

struct OpenOperator {
  Id name, shape;
  CallGroup group;
  Interval when;
  SampledTime time;
  std::optional<Row> row;  ///< Once it is known to compute.
  bool holds_library_call = false;
};

struct ThreadState {
  Scopes scopes;
  std::vector<OpenCall> calls;
  /// The outermost one, and within that one that stands for a library's call.
  std::vector<OpenOperator> operators;
  SampledTime mark;  ///< The clock, when its time was last handed out.

  bool is_in_call() const { return !calls.empty() || !operators.empty(); }
};

struct Ending {
  Time time;
  EventKind kind;
  std::uint16_t thread;

  /// The queue's top is the earliest, and then the innermost.
  bool operator<(const Ending& other) const {
    return std::pair(other.time, kind) < std::pair(time, other.kind);
  }
};

bool is_library(CallGroup group) { return group <= CallGroup::conv; }

/// Where nothing was allocated or set up before the repeated work, the program was warm.
Time end_of_startup(const Process& process, const SweepSettings& settings) {
  const Time first =
      process.first_of_repeated == INT64_MAX ? process.first_work : process.first_of_repeated;
  return settings.may_hold_start && first != INT64_MAX && process.first_setup < first
             ? first
             : settings.window.start;
}

/// A memcpy call that takes far longer than its copy is waiting for earlier work, or is stalled.
bool mostly_waits(const Event& call) {
  constexpr double longest_own_s = 0.01;
  constexpr double slowest_bytes_per_s = 2e8;
  return call.work.kind == WorkKind::copy &&
         call.time.seconds() > longest_own_s + 2 * seconds_in(call.work.duration) +
                                   static_cast<double>(call.bytes) / slowest_bytes_per_s;
}

/// Copies and exchanges keep the host waiting only for the time in which no kernel runs beside
/// them.
void hide_overlapped_moves(profile::RankTally& rank, double exposed_s) {
  std::vector<profile::Tally*> moves;
  double all_s = 0;
  for (auto& [name, call] : rank.calls) {
    if (name.group != CallGroup::copy && name.group != CallGroup::mpi) continue;
    for (auto& [text, shape] : call.shapes) all_s += moves.emplace_back(&shape)->gpu_s;
  }
  for (profile::Tally* each : moves)
    each->hidden_s = all_s > exposed_s ? each->gpu_s * (1 - exposed_s / all_s) : 0;
}

class Sweep {
 public:
  Sweep(EventLog& log, std::uint16_t number, const SweepSettings& settings,
        profile::RankTally& rank)
      : log_(log),
        settings_(settings),
        process_(log.processes()[number]),
        rank_(rank),
        rows_(log, rank),
        api_history_(process_),
        host_(rank.samples.emplace(), settings.window),
        clock_(log.busy(), number, settings.window.start, end_of_startup(process_, settings),
               host_),
        threads_(process_.threads.size()),
        lead_(process_.lead()),
        is_sampled_(process_.samples > 0) {}

  void take(Event event);
  void finish();

 private:
  void advance_to(Time time);
  void hand_out_time(ThreadState& thread);
  void name_gap();

  void open_scope(const Event& event);
  void open_operator(const Event& event);
  void open_call(const Event& event, const Row& row);
  void close(const Ending& ending);
  void close_operator(ThreadState& thread);
  void charge_call(ThreadState& thread, const Row& row, SampledTime time, Interval when);

  void take_api_call(const Event& event);
  void take_work(const Event& event, const ApiCall* call);
  std::optional<Row> larger_call_of(const Event& event, const ApiCall* call);
  Row row_of(OpenOperator& open);
  void take_sample(const Event& event);

  EventLog& log_;
  const SweepSettings& settings_;
  const Process& process_;
  profile::RankTally& rank_;
  CallRows rows_;
  ApiHistory api_history_;
  HostTime host_;
  HostClock clock_;
  std::vector<ThreadState> threads_;
  std::priority_queue<Ending> endings_;
  std::unordered_map<Id, CallGroup> operator_groups_;
  std::uint16_t lead_;
  bool is_sampled_;
  Id lead_waits_in_ = 0;
};

void Sweep::advance_to(Time time) {
  for (; !endings_.empty() && endings_.top().time <= time; endings_.pop()) {
    clock_.advance_to(endings_.top().time);
    close(endings_.top());
  }
  clock_.advance_to(time);
}

void Sweep::hand_out_time(ThreadState& thread) {
  const SampledTime time = clock_.share_since(thread.mark);
  if (!thread.calls.empty()) {
    thread.calls.back().time += time;
  } else if (!thread.operators.empty()) {
    thread.operators.back().time += time;
  }
}

/// Names the time outside calls so far. Call it before the lead thread changes scope or state.
void Sweep::name_gap() {
  if (!host_.has_time()) return;
  if (lead_waits_in_ != 0) {
    host_.name_by(
        {.routine = {CallGroup::host, CallUse::work, "waiting in " + log_.text(lead_waits_in_)}});
  } else if (!is_sampled_) {
    host_.name_by(threads_[lead_].scopes.where(log_));
  }
}

void Sweep::open_scope(const Event& event) {
  if (event.kind != EventKind::function) {
    const Row row =
        rows_.row({CallGroup::other, CallUse::range, log_.range(event.name)}, "", false);
    CallRows::add_call(row, event.time.seconds());
    row.shape->wall_s += event.thread == lead_ ? event.time.seconds() : 0;
  }
  Scopes& scopes = threads_[event.thread].scopes;
  if (event.kind == EventKind::loose_range || scopes.is_full()) return;
  if (event.thread == lead_) name_gap();
  endings_.push({scopes.open(event), event.kind, event.thread});
}

void Sweep::open_operator(const Event& event) {
  ThreadState& thread = threads_[event.thread];
  const auto [entry, is_new] = operator_groups_.try_emplace(event.name);
  if (is_new) entry->second = group_of_operator(log_.text(event.name));
  Interval when = event.time;
  if (!thread.operators.empty()) {
    OpenOperator& outer = thread.operators.back();
    if (is_library(outer.group) || !is_library(entry->second)) return;
    outer.holds_library_call = true;
    when.end = std::min(when.end, outer.when.end);
  }
  hand_out_time(thread);
  if (!thread.is_in_call()) clock_.enter();
  thread.operators.push_back({event.name, event.shape, entry->second, when});
  endings_.push({when.end, EventKind::operation, event.thread});
}

void Sweep::open_call(const Event& event, const Row& row) {
  constexpr std::size_t deepest = 8;
  ThreadState& thread = threads_[event.thread];
  CallRows::add_call(row, event.time.seconds());
  if (thread.calls.size() == deepest) return;
  Interval when = event.time;
  if (!thread.calls.empty()) when.end = std::min(when.end, thread.calls.back().when.end);
  hand_out_time(thread);
  if (!thread.is_in_call()) clock_.enter();
  thread.calls.push_back({row, when});
  endings_.push({when.end, EventKind::api, event.thread});
}

void Sweep::charge_call(ThreadState& thread, const Row& row, SampledTime time, Interval when) {
  constexpr std::size_t most_callers = 16;
  time.issuing_s = 0;
  row.shape->wall_s += time.wall_s;
  SampledRoutine& seen = row.call->sampled;
  seen.time += time;
  const Sighting& place = thread.scopes.where(log_);
  if (!is_sampled_ && !place.own.empty() &&
      (seen.callers.size() < most_callers || seen.callers.contains(place.own)))
    seen.callers[place.own] += time.wall_s;
  host_.note_call(*row.name, row.call->on_device, place.path, time.wall_s, when);
}

Row Sweep::row_of(OpenOperator& open) {
  if (!open.row) {
    open.row = rows_.row({open.group == CallGroup::host ? CallGroup::kernel : open.group,
                          CallUse::work, log_.text(open.name)},
                         log_.shape(open.shape), settings_.operators_use_gpu);
  }
  return *open.row;
}

void Sweep::close_operator(ThreadState& thread) {
  OpenOperator open = thread.operators.back();
  thread.operators.pop_back();
  // Where the GPU's work is seen, an operator that gave it none is the host's.
  const bool computes = open.row || (process_.gpus.empty() && open.group != CallGroup::host &&
                                     !open.holds_library_call);
  if (computes) {
    CallRows::add_call(row_of(open), open.when.seconds());
    return charge_call(thread, row_of(open), open.time, open.when);
  }
  Sighting place = thread.scopes.where(log_);
  if (place.routine.group == CallGroup::host)
    (place.own.empty() ? place.routine.name : place.callee) = log_.text(open.name);
  host_.charge(place, open.time, open.when);
}

void Sweep::close(const Ending& ending) {
  ThreadState& thread = threads_[ending.thread];
  if (ending.kind == EventKind::api || ending.kind == EventKind::operation) {
    hand_out_time(thread);
    if (ending.kind == EventKind::api) {
      const OpenCall& call = thread.calls.back();
      charge_call(thread, call.row, call.time, call.when);
      thread.calls.pop_back();
    } else {
      close_operator(thread);
    }
    if (!thread.is_in_call()) clock_.leave();
    return;
  }
  if (ending.thread == lead_) name_gap();
  if (ending.kind == EventKind::wait) {
    lead_waits_in_ = 0;
  } else {
    thread.scopes.close(ending.kind);
  }
}

std::optional<Row> Sweep::larger_call_of(const Event& event, const ApiCall* call) {
  ThreadState& thread = threads_[event.thread];
  const Work& work = event.work;
  if (!thread.calls.empty() && thread.calls[0].row.name->group == CallGroup::mpi &&
      !thread.calls[0].row.call->on_device)
    return thread.calls[0].row;
  if (call != nullptr && call->role == ApiRole::graph && work.kind != WorkKind::graph)
    return rows_.row(call->row, "", true);
  if (thread.operators.empty() || work.kind == WorkKind::graph || work.kind == WorkKind::copy)
    return std::nullopt;
  OpenOperator& open = thread.operators.back();
  if (work.kind == WorkKind::fill)
    return is_library(open.group) ? std::optional(row_of(open)) : std::nullopt;
  if (log_.kernel_group(work.name) == CallGroup::mpi) return std::nullopt;
  if (log_.text(open.name) != "aten::convolution" || !adds_bias(log_.text(work.name)))
    return row_of(open);
  const Row addition = rows_.row_of_work(event, call);
  for (const Row& row : {row_of(open), addition}) row.shape->bias_s += seconds_in(work.duration);
  ++row_of(open).shape->bias_launches;
  return std::nullopt;
}

void Sweep::take_work(const Event& event, const ApiCall* call) {
  const std::optional<Row> larger = larger_call_of(event, call);
  const Row row = larger ? *larger : rows_.row_of_work(event, call);
  rows_.add_work(row, event, larger.has_value());
  const bool is_graph = call != nullptr && row.name->name == call->row.name;
  if (larger && !is_graph) return;
  if (event.kind == EventKind::api && !mostly_waits(event)) return open_call(event, row);
  if (!larger) CallRows::add_call(row, 0);
  if (event.kind == EventKind::api)
    open_call(event, rows_.row({CallGroup::sync, CallUse::work, "waiting in " + call->row.name}, "",
                               true));
}

void Sweep::take_api_call(const Event& event) {
  const ApiCall& call = log_.api(event.name);
  ThreadState& thread = threads_[event.thread];
  if (call.gives_work() || call.role == ApiRole::listed) clock_.note_call_until(event.time.end);
  if (event.work.kind != WorkKind::none) return take_work(event, &call);
  // A launch without work was captured into a graph, unless the profile shows no work at all.
  const bool is_unseen = call.gives_work() && process_.gpus.empty() && thread.operators.empty();
  const bool in_mpi = !thread.calls.empty() && thread.calls[0].row.name->group == CallGroup::mpi;
  if ((call.gives_work() && !is_unseen) || in_mpi) return;
  const CallName name = api_history_.name_of(call, event.time);
  if (name.group == CallGroup::other && call.role == ApiRole::other && thread.is_in_call()) return;

  const Row row = rows_.row(name, "", true);
  if (api_history_.note_repeat(call, name)) {
    ++row.shape->repeat_calls;
    if (call.is_of_a_module()) row.call->repeats_are = reloaded_fft_modules;
    row.shape->repeat_s += event.time.seconds();
  }
  open_call(event, row);
}

void Sweep::take_sample(const Event& event) {
  const Sighting& seen = log_.sighting(event.name);
  ThreadState& thread = threads_[event.thread];
  if (!thread.calls.empty()) {
    SampledRoutine& call = thread.calls.back().row.call->sampled;
    ++call.time.samples;
    if (seen.own.empty() || thread.calls.back().row.name->name == profiler_name) return;
    ++call.callers[seen.own];
    ++rank_.samples->frameworks[seen.framework];
    return;
  }
  if (clock_.is_shared_out()) return;
  const bool of_lead = event.thread == lead_;
  host_.count_sample(of_lead, seen.works);
  if (!seen.routine.name.empty() && (of_lead || (lead_waits_in_ != 0 && seen.works)))
    host_.name_by_sample(seen);
}

void Sweep::take(Event event) {
  if (event.time.start > settings_.window.end) return;
  event.time.start = std::clamp(event.time.start, settings_.window.start, settings_.window.end);
  event.time.end = std::clamp(event.time.end, settings_.window.start, settings_.window.end);
  if (settings_.spans_process && clock_.now() < process_.seen.start) {
    advance_to(process_.seen.start);
    host_.name_by({.routine = {CallGroup::setup, CallUse::setup, process_start_name}});
  }
  advance_to(event.time.start);
  const bool is_leads_own = event.thread == lead_ && !threads_[lead_].is_in_call();
  const std::string& name = log_.text(event.kind == EventKind::sample ? 0 : event.name);
  switch (event.kind) {
    case EventKind::loose_range:
    case EventKind::range:
    case EventKind::function: return open_scope(event);
    case EventKind::operation: return open_operator(event);
    case EventKind::api: return take_api_call(event);
    case EventKind::sample: return take_sample(event);
    case EventKind::work:
      clock_.note_call_until(event.time.start);
      return take_work(event, event.name == 0 ? nullptr : &log_.api(event.name));
    case EventKind::mpi: {
      const Row row = rows_.row(mpi_call_named(name), "", false);
      row.shape->bytes += static_cast<double>(event.bytes);
      return open_call(event, row);
    }
    case EventKind::profiling:
      if (event.thread == lead_)
        open_call(event, rows_.row({CallGroup::setup, CallUse::setup, profiler_name}, "", false));
      return;
    case EventKind::file:
      if (is_leads_own)
        open_call(event, rows_.row({CallGroup::io, CallUse::work, name}, "", false));
      return;
    case EventKind::wait:
      if (!is_leads_own || lead_waits_in_ != 0) return;
      if (!is_sampled_) name_gap();
      lead_waits_in_ = event.name;
      endings_.push({event.time.end, event.kind, event.thread});
  }
}

void Sweep::finish() {
  advance_to(settings_.spans_process ? process_.seen.end : settings_.window.end);
  name_gap();
  host_.name_by({});
  advance_to(settings_.window.end);
  host_.name_by({.routine = {CallGroup::setup, CallUse::setup, process_start_name}});
  host_.finish();
  rows_.finish(settings_.gpu);
  rank_.samples->gpu = clock_.gpu_sums();
  hide_overlapped_moves(rank_, clock_.only_moving_s());
  rank_.functions = is_sampled_ ? profile::Functions::sampled : profile::Functions::timed;
  for (auto& [name, call] : rank_.calls) {
    // A range that never opens in the lead thread gets the other threads' time.
    for (auto& [text, shape] : call.shapes) {
      if (name.use == CallUse::range && shape.wall_s == 0)
        shape.wall_s = std::min(shape.thread_s, rank_.samples->covered_s);
    }
  }
}

}  // namespace

profile::Rank sweep(EventLog& log, std::uint16_t process, const SweepSettings& settings) {
  profile::Rank rank{.wall_s = settings.window.seconds(),
                     .gpu_seen_throughout = !log.processes()[process].gpus.empty()};
  Sweep sweeper(log, process, settings, rank.tally);
  for (auto& events = log.events(); events.front() != nullptr; events.pop()) {
    const Event& event = events.front()->event;
    if (event.process > process) break;
    if (event.process == process) sweeper.take(event);
  }
  sweeper.finish();
  return rank;
}

}  // namespace gpugap::profiles
