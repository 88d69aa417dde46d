#include "preload/gpu/activity.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <unordered_map>
#include <utility>

#include "preload/gpu/libraries.hpp"

namespace gpugap::preload {
namespace {

struct Awaited {
  Row* row;
  std::uint32_t weight;
};

struct Switch {
  std::atomic<bool> on{false};
  int launching = 0;  ///< Threads that need it on.
};

struct State {
  std::mutex switching;
  std::array<Switch, 4> switches;
  std::mutex awaiting;  ///< Never held during a call to CUPTI, which may call back.
  std::unordered_map<std::uint32_t, Awaited> awaited;
  std::mutex flushing;
  bool finished = false;
  std::uint64_t clock_offset = 0;                        ///< From CUPTI's clock to nanoseconds().
  std::atomic<const void*> first_stream{&clock_offset};  ///< A sentinel: null is a stream.
  std::atomic<bool> has_several_streams{false};
  // In ticks, by an estimate.
  std::atomic<std::uint64_t> queued_until{0};
  std::atomic<std::uint64_t> follow_until{0};
};
State* state = nullptr;

/// Launches that come slowly can all be timed, as long as that stays near 1% of this thread's time.
bool can_afford(spool::Windows& windows) {
  constexpr double interval_s = 500e-6;
  constexpr double savings_s = 1;
  static __thread double spent_until_s = 0;
  const std::uint64_t tick = self.lane->open_since;  // The last call's start spares a clock read.
  const bool rare = seconds_of(tick - windows.last_launch) >= interval_s;
  windows.last_launch = tick;
  if (!rare || spent_until_s > seconds_of(tick)) return false;
  spent_until_s = std::max(spent_until_s, seconds_of(tick) - savings_s) + interval_s;
  return true;
}

std::uint32_t weight_of_launch(Row& row) {
  if (region->settings.every_launch != 0 || can_afford(row.windows)) return 1;
  return row.windows.weight_of_next(row.calls, row.device.recent_s,
                                    mix(row.key + row.calls, row.windows.last_launch));
}

std::uint64_t ticks_of(double seconds) {
  return static_cast<std::uint64_t>(seconds / region->settings.seconds_per_tick);
}

/// When the GPU should have done this launch, if it had done all before it by `until`.
std::uint64_t after_queue(std::uint64_t until, const Row& row) {
  constexpr double between_launches_s = 2e-6;
  constexpr double latency_s = 30e-6;
  constexpr double longest_queue_s = 0.25;  // Streams that overlap would make it grow without end.
  const std::uint64_t tick = now();
  return std::clamp(until, tick + ticks_of(latency_s), tick + ticks_of(longest_queue_s)) +
         ticks_of(row.device.recent_s + between_launches_s);
}

/// Whether to time a launch that was not picked, because it may run beside one that was and has
/// yet to end. That is long only where the queue is, and then the host has time to spare.
bool follows_a_pick(const Row& row, const void* stream, std::uint32_t weight) {
  if (!state->has_several_streams.load(std::memory_order_relaxed)) {
    if (state->first_stream.load(std::memory_order_relaxed) == stream) return false;
    if (state->first_stream.exchange(stream) == &state->clock_offset) return false;
    state->has_several_streams = true;
  }
  state->queued_until = after_queue(state->queued_until, row);
  if (weight > 1) state->follow_until = state->queued_until.load();
  return weight == 0 && now() < state->follow_until;
}

void turn(Work work, bool on) {
  const auto set = [on](CUpti_ActivityKind kind) {
    on ? GPUGAP_CUDA(cuptiActivityEnable, kind) : GPUGAP_CUDA(cuptiActivityDisable, kind);
  };
  if (work == Work::kernel) set(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  if (work == Work::fill) set(CUPTI_ACTIVITY_KIND_MEMSET);
  if (work == Work::copy) {
    set(CUPTI_ACTIVITY_KIND_MEMCPY);
    set(CUPTI_ACTIVITY_KIND_MEMCPY2);
  }
  state->switches[static_cast<std::size_t>(work)].on = on;
}

/// Later versions of these records only add fields at the end.
template <class Record>
void take(const CUpti_Activity* activity) {
  const auto& record = *reinterpret_cast<const Record*>(activity);
  const auto found = state->awaited.extract(record.correlationId);
  if (!found || record.start == 0 || record.end < record.start) return;
  const auto [row, weight] = found.mapped();
  if (weight > 0) row->device.add(1e-9 * static_cast<double>(record.end - record.start), weight);
  const std::uint64_t number = ++std::atomic_ref(region->spans_written);
  spool::DeviceSpan& span = region->spans[number % spool::max_spans];
  span = {.start = record.start + state->clock_offset,
          .end = record.end + state->clock_offset,
          .order = record.correlationId,
          .weight = static_cast<std::uint16_t>(weight),
          .lane = row->lane};
  std::atomic_ref(span.number) = number;
}

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  // CUPTI keeps a buffer until all its records are complete, so a small one loses least in a crash.
  *size = region->settings.every_launch != 0 ? 1 << 20 : 1 << 15;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *most_records = 0;
}

void read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t used) {
  CUpti_Activity* record = nullptr;
  while (GPUGAP_CUDA(cuptiActivityGetNextRecord, buffer, used, &record) == CUPTI_SUCCESS) {
    const std::lock_guard lock(state->awaiting);
    switch (record->kind) {
      case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: take<CUpti_ActivityKernel9>(record); break;
      case CUPTI_ACTIVITY_KIND_MEMCPY: take<CUpti_ActivityMemcpy5>(record); break;
      case CUPTI_ACTIVITY_KIND_MEMCPY2: take<CUpti_ActivityMemcpyPtoP4>(record); break;
      case CUPTI_ACTIVITY_KIND_MEMSET: take<CUpti_ActivityMemset4>(record); break;
      case CUPTI_ACTIVITY_KIND_GRAPH_TRACE: take<CUpti_ActivityGraphTrace>(record); break;
      default: break;
    }
  }
  std::free(buffer);
}

bool awaits_records() {
  const std::lock_guard lock(state->awaiting);
  return !state->awaited.empty();
}

/// So that a kill loses little, and so that the windows soon know which kernels are long.
void* flush_now_and_then(void* /*nothing*/) {
  constexpr useconds_t interval = 100'000;
  for (;;) {
    usleep(interval);
    const std::lock_guard lock(state->flushing);
    if (state->finished) return nullptr;
    if (awaits_records()) GPUGAP_CUDA(cuptiActivityFlushAll, 0U);
  }
}

void start_flushing() {
  // None of the program's signals may come to this thread.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const OwnCalls unsampled;
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, flush_now_and_then, nullptr) == 0) pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

bool start_activity() {
  state = new State;
  CUptiResult result = GPUGAP_CUDA(cuptiActivityRegisterCallbacks, lend_buffer, read_buffer);
  if (result == CUPTI_SUCCESS)
    result = GPUGAP_CUDA(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  if (result != CUPTI_SUCCESS) {
    record_fact("unseen", "Device times: CUPTI returned " + name_of(result) + ".");
    return false;
  }
  state->switches[0].on = true;
  std::uint64_t time = 0;
  GPUGAP_CUDA(cuptiGetTimestamp, &time);
  state->clock_offset = spool::nanoseconds() - time;
  start_flushing();
  return true;
}

void expect_graphs() {
  static std::once_flag once;
  std::call_once(once, [] { GPUGAP_CUDA(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_GRAPH_TRACE); });
}

// Records of any kind slow down launches of every kind.
void pause_timing() {
  for (const Work work : {Work::kernel, Work::copy, Work::fill}) {
    Switch& records = state->switches[static_cast<std::size_t>(work)];
    if (!records.on.load(std::memory_order_relaxed)) continue;
    const std::lock_guard lock(state->switching);
    if (records.on && records.launching == 0) turn(work, false);
  }
}

void note_progress(Work work, const Row& row, std::uint32_t weight) {
  spool::GpuProgress& progress = region->progress_of(own_rank.rank);
  progress.last_call = now();
  if (weight != 1) progress.untimed_until = after_queue(progress.untimed_until, row);
  if (row.calls > 1 || (work != Work::kernel && work != Work::graph)) return;
  std::uint64_t& first = region->first_launches[index_of(&row)];
  if (row.calls == 0) first = spool::nanoseconds();
  std::uint64_t& earliest = row.calls == 0 ? progress.first_launch : progress.first_of_repeated;
  if (earliest == 0 || first < earliest) earliest = first;
}

bool begin_timing(Work work, Row& row, const void* stream, std::uint32_t correlation) {
  constexpr std::size_t most_awaited = 1 << 18;
  const std::uint32_t weight = weight_of_launch(row);
  note_progress(work, row, weight);
  if (!follows_a_pick(row, stream, weight) && weight == 0) {
    pause_timing();
    return false;
  }
  {
    const std::lock_guard lock(state->awaiting);
    // So many can only be launches whose records will never come.
    if (state->awaited.size() >= most_awaited) state->awaited.clear();
    state->awaited[correlation] = {&row, weight};
  }

  Switch& records = state->switches[static_cast<std::size_t>(work)];
  const std::lock_guard lock(state->switching);
  ++records.launching;
  if (!records.on) turn(work, true);
  return true;
}

void end_timing(Work work, std::uint32_t correlation, bool launched) {
  if (!launched) {
    const std::lock_guard lock(state->awaiting);
    state->awaited.erase(correlation);
  }
  const std::lock_guard lock(state->switching);
  --state->switches[static_cast<std::size_t>(work)].launching;
}

void note_queue_drained() {
  spool::GpuProgress& progress = region->progress_of(own_rank.rank);
  progress.untimed_until = 0;
  progress.last_call = now();
}

void finish_activity() {
  const std::lock_guard lock(state->flushing);
  if (std::exchange(state->finished, true)) return;
  GPUGAP_CUDA(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

}  // namespace gpugap::preload
