#pragma once

#include <optional>

#include "results/samples.hpp"
#include "sampler/timeline.hpp"

namespace gpugap::sampler {

/// A launch that was timed, in seconds from the run's start.
struct Span {
  double start;
  double end;
  std::uint32_t order;
  std::uint32_t weight;  ///< The launches that it stands for: 0 if it was timed only for overlap.
};

/// Finds how far a rank's launches overlap. Of those that do, time counts for the ones that stand
/// only for themselves, and then for the one launched last, since a pick's followers are timed too.
class GpuSpans {
 public:
  void add(const Span& span) { pending_.push_back(span); }
  std::size_t pending() const { return pending_.size(); }
  /// A time by which about half of those have begun.
  double middle() const { return pending_[pending_.size() / 2].start; }

  /// Sums up those that began before `until`. They may come in any order, and late.
  void settle(double until, double startup_end, Timeline& timeline);
  /// For a time between the last two settlements, by the launches that stand for themselves.
  bool was_busy_at(double time) const;

  GpuOverlap sums;

 private:
  using Stretch = std::pair<double, double>;

  double settle_exact(const Span& span, Timeline& timeline);
  double covered_part(std::size_t index) const;

  std::vector<Span> pending_;
  std::vector<Stretch> busy_;  ///< Disjoint, and in order.
  double settled_until_ = 0;
};

}  // namespace gpugap::sampler
