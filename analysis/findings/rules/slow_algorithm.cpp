#include "findings/rule.hpp"
#include "results/log_facts.hpp"

namespace gpugap::slow_algorithm {
namespace {

constexpr Limit least_saving_s{10e-6, Unit::seconds,
                               "minimum saving per pass, since an algorithm search also saves the "
                               "host a few microseconds per call"};

std::optional<Symptom> look(const Subject& subject) {
  const auto method = subject.run.details.get(facts::slow_method);
  return method ? std::optional(Symptom{.evidence = *method}) : std::nullopt;
}

Proof prove(const Measured& measured) {
  return {saves_a_real_share(measured).holds && measured.saves_s >= least_saving_s};
}

}  // namespace

Rule rule() {
  return {.id = "slow_algorithm",
          .title = "The library picks a slow algorithm",
          .meaning =
              "The library has several algorithms for this operation. Its heuristic, or the "
              "program's fixed choice, selects a slow one for this problem.",
          .remedy = "Time the available algorithms, and use the fastest.",
          .detection =
              "In a case, a trial with another algorithm is faster. In a log, the algorithm in use "
              "is known not to suit the job.",
          .thresholds = {least_gain, least_saving_s},
          .look = look,
          .prove = prove};
}

}  // namespace gpugap::slow_algorithm
