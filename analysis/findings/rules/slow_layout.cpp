#include "findings/rule.hpp"
#include "results/log_facts.hpp"

namespace gpugap::slow_layout {
namespace {

constexpr Limit least_share{least_layout_loss, Unit::share,
                            "minimum share of the run that another layout is expected to save"};
constexpr Limit shortest_s{0.5, Unit::seconds, "minimum expected saving"};

std::optional<Symptom> look(const Subject& subject) {
  const RunDetails& details = subject.run.details;
  const double loss_s = details.get(facts::layout_loss_s).value_or(0);
  if (loss_s < least_share * subject.wall() || loss_s < shortest_s) return std::nullopt;
  return Symptom{.time_s = loss_s,
                 .evidence = details.get(facts::layout_fault).value_or(""),
                 .assumption = "its routines scale as they usually do",
                 .symptom_of = {"cpu_oversubscribed"}};
}

}  // namespace

Rule rule() {
  return {.id = "slow_layout",
          .title = "The work is badly divided among the cores",
          .meaning =
              "The program can distribute its work over ranks, threads and groups (such as k-point "
              "pools) in several ways. This layout scales poorly for this input.",
          .remedy = "Keep the same cores, and change the numbers of ranks, threads and groups.",
          .detection =
              "A model of how the program's timers scale, fitted to this log, predicts that "
              "another layout of the same cores is much faster.",
          .thresholds = {least_share, shortest_s},
          .look = look};
}

}  // namespace gpugap::slow_layout
