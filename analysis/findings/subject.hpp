#pragma once

#include <functional>
#include <string>
#include <vector>

#include "findings/threshold.hpp"
#include "results/run.hpp"

namespace gpugap {

using Routines = std::vector<const Routine*>;

inline constexpr Limit matters_if_behind{
    0.05, Unit::share,
    "minimum loss, as a share of the run, if the run is slower than its baseline"};
inline constexpr Limit matters_otherwise{
    0.15, Unit::share,
    "minimum loss, as a share of the run, if the run has no baseline or is not slower"};

inline constexpr Limit real_share{0.15, Unit::share,
                                  "minimum share of the run that this cause takes"};
inline constexpr Limit share_after_start{
    0.4, Unit::share, "in a trace, this share of the time after start-up is also enough"};

inline constexpr Limit excerpt_stands_for_s{
    1, Unit::seconds,
    "a shorter profile of part of a run has its call counts scaled up to this length"};
inline constexpr Limit most_excerpts{
    20, Unit::factor, "maximum factor by which the call counts of a short profile are scaled up"};

/// A timed run, as a rule sees it. Rules ask it for kinds, roles and places, never for names.
struct Subject {
  using Qualifies = std::function<bool(const Routine&)>;

  const Run& run;
  const Run* baseline = nullptr;
  const Runs* all = nullptr;  ///< The command's runs, for a rule that quotes another.

  double wall() const { return *run.wall_s; }
  /// Without the lengthening that the timers caused.
  double seconds(const Routine& routine) const;
  double seconds(const Routines& routines) const;
  /// Null without a baseline, or if it lacks the routine or its time.
  const Routine* in_baseline(const Routine& routine) const;
  /// Over the baseline's time for as many iterations.
  Seconds loss(const Routine& routine) const;

  /// Routines of a kind that do not overlap: the outermost steps or the outermost totals, whichever
  /// hold more. Those inside an exchange count as the exchange. Costliest first, as are the next.
  Routines of_kind(Kind kind) const;
  /// The library calls and kernels that qualify, and of the others the shapes that do. None where
  /// the run has only timers.
  Routines calls_where(const Qualifies& qualifies) const;
  /// What a user would act on: the calls where the run has them, and else of_kind().
  Routines parts_of(Kind kind) const;
  Routines top_steps_on(Place place) const;
  /// The routines for which `flag` holds, costliest first.
  Routines marked(const RoutineFact<bool>& flag) const;
  Routines ancestors(const Routine& routine) const;

  /// The time after the start-up, without what is set up later.
  double working_s() const;
  /// Whether it is that share of the run, or would be if the run were longer.
  bool is_much(double part_s, double share = real_share) const;
  /// An excerpt stands for a longer run, which has more of whatever it repeats.
  std::int64_t in_whole_run(std::int64_t calls) const;
  /// Their time, less the baseline's in the same routines.
  double loss_in(const Routines& routines) const;
  bool is_behind() const;
  /// Reading them stalls the GPU, and holds up the host and the other ranks.
  bool read_counters() const;
  /// Whether a loss against the baseline deserves a finding.
  bool matters(double lost_s) const;
  bool has_calls() const { return run.coverage.rows == Rows::calls; }
  bool on_gpu() const { return run.device == Device::gpu; }
  bool against_cpu() const {
    return on_gpu() && baseline != nullptr && baseline->device == Device::cpu;
  }
  std::string percent(double part_s) const;
};

/// As against moving data, waiting or preparing.
bool is_computing(Kind kind);

/// Of a function of the program's, the part that only drives the GPU.
double driving_seconds(const Routine& function);

/// For a sentence. A kernel's whole name can fill a page.
std::string brief_name(const Routine& routine);

/// Absent without a time and a count.
Seconds per_call(const Routine& routine);

inline std::int64_t calls_in(const Routines& routines) {
  std::int64_t sum = 0;
  for (const Routine* routine : routines) sum += routine->calls.value_or(0);
  return sum;
}

/// Over the routines that have the fact.
template <class T>
T sum_of(const Routines& routines, const RoutineFact<T>& fact) {
  T sum = 0;
  for (const Routine* routine : routines) sum += routine->details.get(fact).value_or(0);
  return sum;
}

}  // namespace gpugap
