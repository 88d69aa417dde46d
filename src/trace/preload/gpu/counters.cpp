#include "preload/gpu/counters.hpp"

#include <cxxabi.h>
#include <regex.h>

#include <cstdlib>
#include <cstring>
#include <unordered_map>

#include "preload/call.hpp"
#include "preload/gpu/activity.hpp"
#include "preload/gpu/profiler.hpp"

namespace gpugap::preload {
namespace {

struct Kernel {
  bool wanted = false;
  int samples = 0;
  std::uint64_t launches_since = 0;
  double last_s = 0;
};

/// Starting the profiler takes a fifth of a second, so a session goes on for as long as each next
/// launch is due to be read.
struct State {
  std::mutex lock;  ///< Held throughout a launch that is being read, so that no other joins in.
  std::atomic<int> passing{0};
  std::unordered_map<std::uint64_t, Kernel> kernels;
  int kernels_read = 0;
  int failures = 0;
  std::uint64_t start = now();
  double spent_s = 0;  ///< On all but each kernel's first sample, which is owed whatever it costs.

  Profiler profiler;
  CUcontext context = nullptr;  ///< Of the open session.
  std::vector<Row*> rows;
  bool has_first_sample = false;
  double session_s = 0;
  std::uint64_t launch_start = 0;
};

State& state() {
  static auto& one = *new State;
  return one;
}

bool is_wanted(const char* kernel) {
  // These wait for kernels on other GPUs, which are not replayed.
  if (std::strstr(kernel, "nccl") != nullptr || std::strstr(kernel, "nvshmem") != nullptr)
    return false;
  const char* pattern = region->settings.kernels.data();
  regex_t compiled;
  if (*pattern == '\0' || regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0) return true;
  char* plain = abi::__cxa_demangle(kernel, nullptr, nullptr, nullptr);
  const bool matches = regexec(&compiled, plain == nullptr ? kernel : plain, 0, nullptr, 0) == 0;
  std::free(plain);
  regfree(&compiled);
  return matches;
}

/// The run's length is not known, so the gaps between a kernel's samples grow with it.
bool is_due(State& all, Kernel& kernel, double elapsed_s) {
  constexpr int most_kernels = 200;
  constexpr double share_of_run = 0.05;
  constexpr double shortest_gap_s = 0.5;
  if (!kernel.wanted) return false;
  if (kernel.samples == 0 && all.kernels_read >= most_kernels) {
    record_fact("unseen",
                "The counters of kernels after the first 200: choose some with --kernels.");
    kernel.wanted = false;
    return false;
  }
  // A launch that is read is not timed, so at least every other one is left alone.
  return kernel.samples == 0 ||
         (kernel.launches_since > 1 &&
          elapsed_s - kernel.last_s >= std::max(shortest_gap_s, elapsed_s / 5) &&
          all.spent_s <= share_of_run * elapsed_s);
}

void give_up_on(State& all, const std::string& why) {
  record_fact("unseen", "Hardware counters: " + why);
  ++all.failures;
}

void close_session(State& all) {
  if (all.context == nullptr) return;
  const std::uint64_t start = now();
  if (const std::string why = all.profiler.finish(all.rows); !why.empty()) give_up_on(all, why);
  if (!all.has_first_sample) all.spent_s += all.session_s + seconds_of(now() - start);
  all.context = nullptr;
  all.rows.clear();
  charge_to_tracer(start);
}

bool open_session(State& all, CUcontext context) {
  const std::uint64_t start = now();
  pause_timing();
  const std::string why = all.profiler.start(context);
  why.empty() ? void(all.context = context) : give_up_on(all, why);
  all.has_first_sample = false;
  all.session_s = seconds_of(now() - start);
  charge_to_tracer(start);
  return why.empty();
}

Kernel* due_kernel(State& all, const char* name) {
  const auto [entry, is_new] = all.kernels.try_emplace(key_of(name));
  Kernel& kernel = entry->second;
  if (is_new) kernel.wanted = is_wanted(name);
  ++kernel.launches_since;
  return is_due(all, kernel, seconds_of(now() - all.start)) ? &kernel : nullptr;
}

}  // namespace

Counting begin_counting(Row* row, const char* kernel, CUcontext context) {
  constexpr int most_failures = 3;
  State& all = state();
  std::unique_lock lock(all.lock);
  Kernel* due = row != nullptr && kernel != nullptr && all.failures < most_failures
                    ? due_kernel(all, kernel)
                    : nullptr;
  if (due == nullptr || context != all.context || all.rows.size() >= Profiler::most_launches)
    close_session(all);
  if (due == nullptr || all.passing > 0 ||
      (all.context == nullptr && !open_session(all, context))) {
    ++all.passing;
    return Counting::passing;
  }
  if (due->samples++ == 0) {
    ++all.kernels_read;
    all.has_first_sample = true;
  }
  due->launches_since = 0;
  all.launch_start = now();
  due->last_s = seconds_of(all.launch_start - all.start);
  all.rows.push_back(row);
  lock.release();  // NOLINT(bugprone-unused-return-value): end_counting() unlocks it.
  return Counting::yes;
}

void end_counting(Counting counting, bool launched) {
  State& all = state();
  if (counting == Counting::passing) {
    --all.passing;
    return;
  }
  if (!launched) all.rows.pop_back();
  all.session_s += seconds_of(now() - all.launch_start);
  all.lock.unlock();
}

void pause_counters() {
  if (!wants_counters() || self.in_tracer) return;
  const std::lock_guard lock(state().lock);
  close_session(state());
}

}  // namespace gpugap::preload
