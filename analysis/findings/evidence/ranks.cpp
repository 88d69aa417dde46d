#include "findings/evidence/ranks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gpugap {
namespace {

Routines waiting_in(const Subject& subject) {
  const Run& run = subject.run;
  const auto waits = [&](const Routine* routine) { return waits_for_ranks(run, *routine); };
  Routines steps;
  Routines totals;
  for (const Routine& routine : run.routines) {
    if (waits(&routine) && std::ranges::none_of(subject.ancestors(routine), waits))
      (routine.role == Role::total ? totals : steps).push_back(&routine);
  }
  // Totals overlap the steps, so the two may hold the same seconds.
  const auto seconds = [&](const Routines& some) {
    return mean(by_rank(run, run.by_rank.wall_s, some));
  };
  return seconds(totals) > seconds(steps) ? totals : steps;
}

}  // namespace

std::vector<double> by_rank(const Run& run, const std::vector<double>& table,
                            const Routines& routines) {
  std::vector<double> sums(run.bindings.size());
  for (std::size_t rank = 0; rank < sums.size(); ++rank) {
    for (const Routine* routine : routines) {
      const double value = table[rank * run.routines.size() + (routine - run.routines.data())];
      sums[rank] += std::isnan(value) ? 0 : value;
    }
  }
  return sums;
}

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

bool waits_for_ranks(const Run& run, const Routine& routine) {
  return (routine.kind == Kind::sync && routine.place != Place::device) ||
         (routine.kind == Kind::exchange && !run.coverage.waits_apart);
}

std::vector<double> busy_seconds(const Run& run) {
  constexpr double most_of_the_run = 0.9;
  if (!run.is_timed() || run.by_rank.wall_s.empty() ||
      run.by_rank.wall_s.size() != run.bindings.size() * run.routines.size()) {
    return {};
  }
  Routines top;
  for (const Routine& routine : run.routines) {
    if (routine.parent.empty() && routine.role != Role::total) top.push_back(&routine);
  }
  const Routines waits = waiting_in({run});
  std::vector<double> busy = by_rank(run, run.by_rank.wall_s, top);
  // Where a program's routines leave much out, only the waiting tells the ranks apart.
  if (!run.is_loop() && !waits.empty() && std::ranges::min(busy) < most_of_the_run * *run.wall_s)
    std::ranges::fill(busy, *run.wall_s);
  std::ranges::transform(busy, by_rank(run, run.by_rank.wall_s, waits), busy.begin(),
                         [](double all, double waited) { return std::max(all - waited, 0.0); });
  return busy;
}

}  // namespace gpugap
