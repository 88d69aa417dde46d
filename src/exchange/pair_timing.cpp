#include "exchange/pair_timing.hpp"

#include "results/outliers.hpp"

namespace gpugap {

ExchangeTimer::ExchangeTimer(Transport& transport, Communicator ranks, Backend& where, Index bytes)
    : transport_(transport),
      ranks_(ranks),
      from_(where.allocate(bytes)),
      to_(where.allocate(bytes)) {
  for (const Buffer* buffer : {&from_, &to_}) where.fill(buffer->get(), 0x3c, bytes);
  where.synchronize();
}

std::vector<double> ExchangeTimer::of_each_rank(double own) const {
  std::vector<double> all(ranks_.size());
  all[ranks_.rank()] = own;
  ranks_.sum(all);
  return all;
}

std::optional<double> ExchangeTimer::best_seconds(const std::optional<Pattern>& pattern) {
  constexpr double timing_s = 1e-3;
  constexpr double long_timing_s = 0.02;
  constexpr double max_calls = 200;
  if (ranks_.max(pattern ? 1 : 0) == 0) return std::nullopt;
  if (pattern) transport_.prepare(*pattern);
  double best_s = HUGE_VAL;
  int calls = 1;
  // The first turn connects the ranks.
  for (int turn = 0; turn < 5; ++turn) {
    ranks_.wait();
    const double start = steady_seconds();
    for (int call = 0; pattern && call < calls; ++call)
      transport_.start(*pattern, from_.get(), to_.get());
    transport_.finish();
    const std::vector<double> each_s = of_each_rank((steady_seconds() - start) / calls);
    const double slowest_s = std::ranges::max(each_s);
    if (turn == 0) continue;
    // A send may end when its data are buffered, so a slow sender shows only at its receiver.
    double own_s = each_s[ranks_.rank()];
    if (pattern) {
      for (const Pattern::Shift& shift : pattern->shifts) own_s = std::max(own_s, each_s[shift.to]);
    }
    best_s = std::min(best_s, own_s);
    if (turn > 1 && slowest_s > long_timing_s) break;
    calls = static_cast<int>(std::clamp(timing_s / slowest_s, 1.0, max_calls));
  }
  return pattern ? std::optional(best_s) : std::nullopt;
}

double ExchangeTimer::best_with_a_partner(const std::vector<int>& group, Index bytes) {
  const Index place = std::ranges::find(group, ranks_.rank()) - group.begin();
  double best_s = HUGE_VAL;
  const auto swap_with = [&](Index other) {
    std::optional<Pattern> pattern;
    if (other >= 0 && other < std::ssize(group))
      pattern = {Operation::halo, bytes, {}, {}, {{group[other], group[other]}}};
    best_s = std::min(best_s, best_seconds(pattern).value_or(HUGE_VAL));
  };
  swap_with(group.size() == 1 ? place : -1);
  for (const Index distance : {1, 2, 3}) {
    for (const Index turn : {0, 1})
      swap_with(place / distance % 2 == turn ? place + distance : place - distance);
  }
  return best_s;
}

std::vector<double> ExchangeTimer::best_of_each_rank(const std::vector<int>& group, Index bytes) {
  constexpr int max_rounds = 4;
  double own_s = HUGE_VAL;
  std::vector<double> seconds;
  for (int turn = 0; turn == 0 || (turn < max_rounds && !Outliers(seconds).slow.empty()); ++turn) {
    own_s = std::min(own_s, best_with_a_partner(group, bytes));
    seconds = of_each_rank(group.empty() ? 0 : own_s);
  }
  return seconds;
}

}  // namespace gpugap
