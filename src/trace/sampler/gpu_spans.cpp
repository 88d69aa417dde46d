#include "sampler/gpu_spans.hpp"

#include <algorithm>

namespace gpugap::sampler {

/// Returns the time that it adds.
double GpuSpans::settle_exact(const Span& span, Timeline& timeline) {
  double added = 0;
  if (const double end = std::min(span.end, settled_until_); span.start < end) {
    added = std::max(end - span.start - timeline.gpu_seconds(span.start, end), 0.0);
    timeline.add(&TimeSlice::gpu_s, span.start, end, added);
  }
  const double start =
      std::max({span.start, settled_until_, busy_.empty() ? 0 : busy_.back().second});
  if (span.end <= start) return added;
  busy_.emplace_back(start, span.end);
  timeline.add(&TimeSlice::gpu_s, start, span.end, span.end - start);
  return added + span.end - start;
}

double GpuSpans::covered_part(std::size_t index) const {
  constexpr std::size_t neighbours = 32;
  const Span& span = pending_[index];
  std::vector<Stretch> covers;
  for (auto busy = std::ranges::upper_bound(busy_, span.start, {}, &Stretch::second);
       busy != busy_.end() && busy->first < span.end; ++busy) {
    covers.push_back(*busy);
  }
  for (std::size_t i = index - std::min(index, neighbours);
       i < std::min(index + neighbours, pending_.size()); ++i) {
    const Span& other = pending_[i];
    if (other.order > span.order || other.weight == 1) covers.emplace_back(other.start, other.end);
  }
  std::ranges::sort(covers);
  double covered = 0;
  double reached = span.start;
  for (const auto& [start, end] : covers) {
    const double part = std::min(end, span.end) - std::max(start, reached);
    if (part <= 0) continue;
    covered += part;
    reached = std::min(end, span.end);
  }
  return covered;
}

void GpuSpans::settle(double until, double startup_end, Timeline& timeline) {
  std::ranges::sort(pending_, {}, &Span::start);
  const std::size_t count =
      std::ranges::upper_bound(pending_, until, {}, &Span::start) - pending_.begin();
  std::erase_if(busy_, [&](const Stretch& busy) { return busy.second < settled_until_; });
  for (const bool exact : {true, false}) {
    for (std::size_t i = 0; i < count; ++i) {
      const Span& span = pending_[i];
      if (span.weight == 0 || (span.weight == 1) != exact) continue;
      const double length = span.end - span.start;
      const double covered = exact ? length - settle_exact(span, timeline) : covered_part(i);
      const double weight = span.weight;
      const double added = weight * (length - covered);
      sums.overlap_s += weight * covered;
      sums.variance += weight * (weight - 1) * covered * covered;
      if (span.start < startup_end) sums.busy_in_startup_s += added;
      if (!exact)
        timeline.add(&TimeSlice::gpu_s, span.start - added / 2, span.end + added / 2, added);
    }
  }
  pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(count));
  settled_until_ = std::max(until, settled_until_);
}

bool GpuSpans::was_busy_at(double time) const {
  const auto busy = std::ranges::upper_bound(busy_, time, {}, &Stretch::second);
  return busy != busy_.end() && busy->first <= time;
}

}  // namespace gpugap::sampler
