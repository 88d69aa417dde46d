#include "findings/rule.hpp"

namespace gpugap::slow_algorithm {
namespace {

constexpr Limit least_saving_s{
    10e-6, Unit::seconds,
    "the least saving, since a search also spares the host some microseconds in each call"};

Proof prove(const Measured& measured) {
  return {saves_a_real_share(measured).holds && measured.saves_s >= least_saving_s};
}

}  // namespace

Rule rule() {
  return {.id = "slow_algorithm",
          .title = "The library picks a slow algorithm",
          .meaning = "Its heuristic, or the program's fixed choice, is wrong for this shape.",
          .remedy = "Choose the algorithm by timing.",
          .detection = "A case gains by another algorithm.",
          .thresholds = {least_gain, least_saving_s},
          .prove = prove};
}

}  // namespace gpugap::slow_algorithm
