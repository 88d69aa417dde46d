#include "sources/profiles/event_log.hpp"

#include <fmt/format.h>

#include "spool/range_names.hpp"
#include "support/display.hpp"
#include "support/error.hpp"

namespace gpugap::profiles {
namespace {

constexpr std::size_t longest_text = 2000;
constexpr std::size_t longest_symbol = 8192;
constexpr std::size_t most_threads = 1U << 15U;
/// Seventy years, so that no sum or difference of times overflows.
constexpr Time latest_time = Time{1} << 61U;

}  // namespace

std::uint16_t Process::lead() const {
  const auto claim = [](const Thread& thread) {
    return std::tuple(thread.is_main && thread.calls > 0, thread.calls, thread.is_main);
  };
  return static_cast<std::uint16_t>(std::ranges::max_element(threads, {}, claim) - threads.begin());
}

bool EventLog::InTime::operator<(const InTime& other) const {
  const auto key = [](const Event& each) {
    return std::tuple(each.process, each.time.start, -each.time.end, each.kind, each.correlation);
  };
  return key(event) < key(other.event);
}

bool EventLog::Correlated::operator<(const Correlated& other) const {
  const auto key = [](const Event& each) {
    return std::tuple(each.process, each.correlation, each.kind, each.time.start);
  };
  return key(event) < key(other.event);
}

Id EventLog::number_of(std::string_view text) {
  text = text.substr(0, longest_text);
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~'; };
  const auto id = std::ranges::all_of(text, is_plain) ? texts_.number(text, text.size())
                                                      : texts_.number(printable(text), text.size());
  if (!id) throw FormatError("its distinct names take more than the limit of 48 MiB");
  return *id;
}

Id EventLog::number_of_range(std::string_view name) {
  // Labels such as "## forward ##" have no arguments after their first mark.
  const std::size_t marks = std::min(name.find_first_not_of('#'), name.size());
  const Id kind = number_of(std::string(marks, '#') + spool::kind_of_range(name.substr(marks)));
  std::set<Id>& names = ranges_by_kind_[kind];
  if (names.size() > spool::most_ranges_apart) return kind;
  const Id id = number_of(name);
  names.insert(id);
  kinds_of_ranges_[id] = kind;
  return id;
}

const std::string& EventLog::range(Id id) const {
  const auto kind = kinds_of_ranges_.find(id);
  const bool has_too_many = kind != kinds_of_ranges_.end() &&
                            ranges_by_kind_.at(kind->second).size() > spool::most_ranges_apart;
  return text(has_too_many ? kind->second : id);
}

Id EventLog::number_of_kernel(std::string_view name) {
  const auto [entry, is_new] = kernels_.try_emplace(number_of(name));
  if (is_new) entry->second = number_of(kernel_named(name.substr(0, longest_symbol)));
  return entry->second;
}

Id EventLog::number_of_shape(std::string_view text) {
  return shapes_.number(text, text.size()).value_or(0);
}

Id EventLog::number_of(const LaunchShape& shape) {
  return shape.is_possible() ? launches_.number(shape).value_or(0) : 0;
}

Id EventLog::number_of(Sighting sighting) {
  constexpr std::size_t most_paths = 1U << 13U;
  if (sightings_.size() > most_paths && !sightings_.has(sighting)) sighting.path.clear();
  std::size_t bytes = sighting.routine.name.size() + sighting.callee.size() + sighting.own.size();
  for (const std::string& name : sighting.path) bytes += sizeof(std::string) + name.size();
  return sightings_.number(sighting, bytes).value_or(0);
}

const ApiCall& EventLog::api(Id name) {
  const auto [entry, is_new] = apis_.try_emplace(name);
  if (is_new) entry->second = api_call_named(text(name));
  return entry->second;
}

CallGroup EventLog::kernel_group(Id name) {
  const auto [entry, is_new] = kernel_groups_.try_emplace(name);
  if (is_new) entry->second = group_of_kernel(text(name));
  return entry->second;
}

std::uint16_t EventLog::process_number(std::int64_t id) {
  const auto [entry, is_new] = process_numbers_.try_emplace(id, processes_.size());
  if (is_new && processes_.size() == most_threads)
    throw FormatError(fmt::format("it has more than the limit of {} processes", most_threads));
  if (is_new) processes_.push_back({.id = id, .threads = {{}}});  // For work without a call.
  return entry->second;
}

Event EventLog::event_of(std::int64_t process, std::int64_t thread, bool is_main) {
  const std::uint16_t number = process_number(process);
  std::vector<Process::Thread>& threads = processes_[number].threads;
  const auto [entry, is_new] = thread_numbers_.try_emplace({process, thread}, threads.size());
  if (thread_numbers_.size() > most_threads)
    throw FormatError(fmt::format("it has more than the limit of {} threads", most_threads));
  if (is_new) threads.push_back({.is_main = is_main});
  return {.process = number, .thread = entry->second};
}

void EventLog::note(const Event& event) {
  const auto [start, end] = event.time;
  if (start < -latest_time || end > latest_time || end < start)
    throw FormatError(
        fmt::format("an event runs from {} ns to {} ns, which is impossible", start, end));
  Process& process = processes_[event.process];
  ++process.events;
  // A script's functions are open since before the profiler began.
  if (event.kind != EventKind::function)
    process.seen = {std::min(process.seen.start, start), std::max(process.seen.end, end)};
}

void EventLog::add(const Event& event) {
  note(event);
  Process& process = processes_[event.process];
  if (event.kind == EventKind::sample) ++process.samples;
  if (event.kind == EventKind::mpi) process.has_mpi = true;
  if (event.kind == EventKind::operation) ++process.threads[event.thread].calls;
  if (event.kind != EventKind::api) return events_.add({event});

  const ApiCall& call = api(event.name);
  process.first_call = std::min(process.first_call, event.time.start);
  if (call.row.group == CallGroup::alloc || call.row.group == CallGroup::setup)
    process.first_setup = std::min(process.first_setup, event.time.start);
  if (call.role == ApiRole::unload) ++process.unloads;
  if (call.role == ApiRole::launch || call.role == ApiRole::graph) ++process.launch_calls;
  if (call.role == ApiRole::other && event.time.seconds() < shortest_other_call_s) return;
  if (!call.gives_work()) return events_.add({event});
  ++process.threads[event.thread].calls;
  correlated_.add({event});
}

void EventLog::add_work(Event event, std::int64_t gpu) {
  constexpr std::size_t most_gpus = 1024;
  note(event);
  Process& process = processes_[event.process];
  if (process.gpus.size() < most_gpus) process.gpus.insert(gpu);
  process.first_work = std::min(process.first_work, event.time.start);
  process.last_work = std::max(process.last_work, event.time.end);
  CallGroup group = event.work.kind == WorkKind::graph ? CallGroup::kernel : CallGroup::copy;
  if (event.work.kind == WorkKind::kernel) group = kernel_group(event.work.name);
  if (group == CallGroup::fft) process.has_fft_kernels = true;
  event.work.duration = event.time.end - event.time.start;
  busy_.add({event.process, group != CallGroup::copy && group != CallGroup::mpi, event.time});
  correlated_.add({event});
}

void EventLog::note_launch(const Event& event) {
  constexpr std::size_t most_kept = 1U << 16U;
  if (event.work.kind != WorkKind::kernel && event.work.kind != WorkKind::graph) return;
  const std::tuple key(event.process, event.work.name, event.work.shape);
  if (const auto first = first_launches_.find(key); first != first_launches_.end()) {
    Time& earliest = processes_[event.process].first_of_repeated;
    earliest = std::min({earliest, first->second, event.time.start});
  } else if (first_launches_.size() < most_kept) {
    first_launches_.emplace(key, event.time.start);
  }
}

void EventLog::sort() {
  correlated_.sort();
  std::optional<Event> call;
  const auto end_call = [&] {
    if (call && call->work.kind == WorkKind::none) events_.add({*call});
    call.reset();
  };
  for (; correlated_.front() != nullptr; correlated_.pop()) {
    Event event = correlated_.front()->event;
    const bool belongs = call && call->process == event.process && event.correlation != 0 &&
                         call->correlation == event.correlation;
    if (event.kind == EventKind::api) {
      if (belongs) continue;  // The driver's call inside the runtime's.
      end_call();
      call = event;
      continue;
    }
    if (belongs) {
      // A graph's call has many pieces of work, and its own time goes with the first.
      if (call->work.kind != WorkKind::none) call->kind = EventKind::work;
      call->work = event.work;
      call->bytes = event.bytes;
      event = *call;
    }
    if (event.kind == EventKind::work) event.time.end = event.time.start;
    note_launch(event);
    events_.add({event});
  }
  end_call();
  events_.sort();
  busy_.sort();
}

Interval EventLog::window(std::optional<Interval> stated) const {
  constexpr Time profilers_slack = 1'000'000'000;
  Interval seen{INT64_MAX, INT64_MIN};
  for (const Process& process : processes_)
    seen = {std::min(seen.start, process.seen.start), std::max(seen.end, process.seen.end)};
  if (seen.end <= seen.start) throw FormatError("it holds no events that take any time");
  if (!stated || stated->start < -latest_time || stated->end > latest_time) return seen;
  const Interval both{std::min(seen.start, stated->start), std::max(seen.end, stated->end)};
  const Time length = seen.end - seen.start;
  return both.end - both.start - length > std::max(length, profilers_slack) ? seen : both;
}

}  // namespace gpugap::profiles
