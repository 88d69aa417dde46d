#include "results/run.hpp"

#include <algorithm>
#include <cmath>

namespace gpugap {

const Routine* Run::routine(std::string_view wanted) const {
  const auto found = std::ranges::find(routines, wanted, &Routine::name);
  return found == routines.end() ? nullptr : &*found;
}

void Run::drop_tables() {
  routines = {};
  seats = {};
  by_rank = {};
}

void reject_result(Run& run, const std::string& fault) {
  run.status = Status::failed;
  run.reason = "wrong result: " + fault;
  run.verified = false;
  run.wall_s = run.breakdown_s = std::nullopt;
  run.samples_s = {};
  run.routines = {};
  run.by_rank = {};
}

const Run* find_run(const Runs& runs, std::string_view id) {
  const auto found = std::ranges::find(runs, id, &Run::id);
  return found == runs.end() ? nullptr : &*found;
}

bool answers_agree(double a, double b) {
  return std::abs(a - b) <= 1e-9 * std::max({1.0, std::abs(a), std::abs(b)});
}

}  // namespace gpugap
