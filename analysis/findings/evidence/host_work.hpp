#pragma once

#include "findings/rule.hpp"

// Work that a GPU run leaves on the host.
namespace gpugap {

inline constexpr Limit host_share_alone{
    0.2, Unit::share,
    "minimum share of the run on the host, if there is no CPU time to compare with, an option can "
    "offload the work, or the job beats the CPU run"};
inline constexpr Limit host_calls_share{
    0.05, Unit::share,
    "for a routine that also runs on the GPU, minimum share of its calls on the host"};
inline constexpr Limit host_time_share{
    0.1, Unit::share,
    "for a routine that also runs on the GPU, minimum share of its time on the host"};

inline constexpr CountLimit fewer_by{2, Unit::factor,
                                     "minimum ratio of the CPU run's cores to this run's, or of "
                                     "ranks or threads if those limit the work"};

/// The calls of one routine that ran on the host.
struct HostPart {
  const Routine* routine = nullptr;
  double seconds = 0;
  std::int64_t calls = 0;
  Seconds baseline_per_call;
  double lost = 0;     ///< Over the baseline's time, or all of it without one.
  double counted = 0;  ///< That, or all of the time of work that need not be on the host.

  double per_call() const { return seconds / static_cast<double>(calls); }
  double slowdown() const { return baseline_per_call > 0.0 ? per_call() / *baseline_per_call : 0; }
  /// The program has an option that moves it to the GPU.
  bool is_movable() const { return routine->details.holds(facts::routine::movable); }
};

struct HostWork {
  std::vector<HostPart> steps;    ///< Wholly on the host, and disjoint. Largest loss first.
  std::optional<HostPart> split;  ///< The routine with most time in host calls beside GPU calls.
  bool is_no_loss = false;        ///< It is much of a run that does not lose by it.

  double steps_sum(double HostPart::*figure) const;
  /// Split routines overlap the steps, so the two are never added.
  double sum(double HostPart::*figure) const {
    return std::max(steps_sum(figure), split ? (*split).*figure : 0);
  }
  double counted() const { return sum(&HostPart::counted); }
  const HostPart& chief() const {
    return split && (steps.empty() || split->counted > 2 * steps_sum(&HostPart::counted))
               ? *split
               : steps[0];
  }
};

/// Absent unless it is worth a finding. With `all_movable`, work that could be on the GPU is lost
/// time even if the CPU run is no faster.
std::optional<HostWork> find_host_work(const Subject& subject, bool all_movable);

/// Whether the launch gave a trace's host work far fewer cores or threads than the CPU run's.
bool is_short_of_threads(const Subject& subject, const HostWork& work);
/// " on 1 thread, against 16", or nothing if samples show no such difference.
std::string fewer_threads_in(const Subject& subject, const Routine& routine);

/// With its routine and its times.
Symptom symptom_of(const HostWork& work);

/// With as many cores for its host work as the CPU run has, only the ported steps still differ.
void estimate_best_case(const Subject& subject, const HostWork& work, Symptom& symptom);

}  // namespace gpugap
