#pragma once

#include <pthread.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <ctime>

#include "results/calls.hpp"
#include "spool/probe.hpp"
#include "spool/windows.hpp"

// The memory that `gpugap trace` shares with every process of the program that it starts. They
// count in it, and it outlives them however they end.
namespace gpugap::spool {

inline constexpr const char* variable = "GPUGAP_SPOOL";  ///< "ID NONCE" of that memory.
inline constexpr std::uint64_t layout_version = 3;
inline constexpr std::uint32_t max_lanes = 2048;
inline constexpr std::uint32_t max_probes = 512;
inline constexpr std::uint32_t max_spans = 1U << 17U;
inline constexpr std::uint32_t max_rows = 1U << 18U;
inline constexpr std::uint32_t max_text = 1U << 26U;
inline constexpr std::uint32_t max_name = 4000;  ///< Of one string in the text.

using Group = CallGroup;
using Use = CallUse;
using Counters = KernelCounters;

enum class Site : std::uint8_t {
  host,
  device,  ///< A call to a GPU's library or driver.
  launch,  ///< One kernel, copy or graph, which the device times.
};

/// One lane's calls of one routine with one shape. A row is named by its index, and 0 is none.
struct Row {
  std::uint64_t key;
  std::uint32_t name;   ///< An offset into the text. 0 until the row is whole.
  std::uint32_t shape;  ///< Likewise: "key=value key=value", in the keys of a case.
  std::uint32_t owner;  ///< The library call that issued this work to the device.
  std::uint32_t after;  ///< The library call that this work directly follows.
  std::uint16_t lane;
  std::uint16_t shapes;  ///< In a row without a shape: how many rows it has let in beside it.
  Group group;
  Use use;
  Site site;

  std::uint64_t calls;
  std::uint64_t ticks;  ///< On the host, without the calls that have rows of their own.
  std::uint64_t first_ticks;
  /// Plans of a shape that has already run, and allocations that take a freed one's place.
  std::uint64_t repeat_calls;
  std::uint64_t repeat_ticks;
  std::uint64_t bytes;
  Windows windows;
  DeviceTime device;
  Counters counters;
};

/// A timeline. One thread holds it at a time, so that its rows need no locks.
struct alignas(64) Lane {
  pthread_mutex_t held;  ///< Robust, so that a thread or process that ends gives it up.
  std::int32_t rank;
  std::int32_t ranks;  ///< 0 in a lane that was never held.
  std::uint32_t open_row;
  std::uint64_t open_since;
  double overhead_s;
};

/// How far a rank's work on the GPU has come.
struct alignas(64) GpuProgress {
  std::uint64_t first_launch;       ///< In nanoseconds(), or 0.
  std::uint64_t first_of_repeated;  ///< Likewise, of the kernels that were launched again.
  std::uint64_t untimed_until;      ///< In ticks: when the untimed launches should be done.
  std::uint64_t last_call;          ///< In ticks: the latest launch, or end of a wait.

  GpuMoment at(std::uint64_t tick) const { return {tick, last_call, tick < untimed_until}; }
};

/// The theoretical occupancy of one launch of a kernel's row.
struct Occupancy {
  float limit;   ///< The share that its registers, shared memory and block allow. 0 if not known.
  float filled;  ///< The same, with no more blocks than its grid has.
};

/// When the GPU did a launch that was timed.
struct DeviceSpan {
  std::uint64_t number;  ///< From 1, written last.
  std::uint64_t start;   ///< In nanoseconds().
  std::uint64_t end;
  std::uint32_t order;   ///< Of the launches in its process.
  std::uint16_t weight;  ///< The launches that it stands for: 0 if it was timed only for overlap.
  std::uint16_t lane;
};

struct Settings {
  double seconds_per_tick;
  std::uint8_t cycle_counter;  ///< Ticks are the processor's, not nanoseconds.
  std::uint8_t every_launch;
  std::uint8_t samples;
  std::uint8_t flops;
  std::uint8_t bytes;
  std::array<char, 1024> kernels;  ///< A POSIX extended regular expression.

  bool reads_counters() const { return flops != 0 || bytes != 0; }
};

/// Pages that are never touched take no memory.
struct Region {
  std::uint64_t nonce;
  Settings settings;
  std::uint32_t rows_used;
  std::uint32_t text_used;
  std::uint64_t calls_lost;  ///< No row or lane was free.
  std::uint32_t probes_used;
  std::uint32_t threads_unsampled;
  std::uint64_t spans_written;
  std::array<Lane, max_lanes> lanes;
  std::array<pthread_mutex_t, max_probes> probes_held;  ///< Robust, as a lane's is.
  std::array<Probe, max_probes> probes;
  std::array<GpuProgress, 1024> progress;
  std::array<DeviceSpan, max_spans> spans;  ///< A ring, which the supervisor empties.
  std::array<std::uint32_t, 2 * max_rows> index;
  std::array<Row, max_rows> rows;
  std::array<Occupancy, max_rows> occupancies;
  std::array<WarpCounters, max_rows> warp_counters;
  std::array<std::uint64_t, max_rows> first_launches;
  std::array<char, max_text> text;

  GpuProgress& progress_of(int rank) { return progress[rank % progress.size()]; }
};

/// True if the robust mutex was free, or its holder has ended.
inline bool try_to_hold(pthread_mutex_t& mutex) {
  const int status = pthread_mutex_trylock(&mutex);
  if (status == EOWNERDEAD) pthread_mutex_consistent(&mutex);
  return status == 0 || status == EOWNERDEAD;
}

inline std::uint64_t nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

inline std::uint64_t ticks([[maybe_unused]] const Settings& settings) {
#ifdef __x86_64__
  if (settings.cycle_counter != 0) return __builtin_ia32_rdtsc();
#endif
  return nanoseconds();
}

}  // namespace gpugap::spool
