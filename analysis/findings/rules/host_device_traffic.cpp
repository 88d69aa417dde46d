#include "findings/evidence/overhead.hpp"

namespace gpugap::host_device_traffic {
namespace {

constexpr Limit least_share{0.2, Unit::share, "the least share of the run in the copies"};

bool crosses_again_and_again(const Routine& call) {
  const auto is_device = [&](const RoutineFact<std::string>& end) {
    return call.details.get(end) == device_memory;
  };
  return call.kind == Kind::copy && call.calls >= several_calls &&
         is_device(facts::routine::from) != is_device(facts::routine::to);
}

std::optional<Symptom> look(const Subject& subject) {
  const Routines copies = subject.has_calls() ? subject.calls_where(crosses_again_and_again)
                                              : subject.of_kind(Kind::copy);
  return overhead(subject, copies, least_share, "Copies to and from the GPU take");
}

}  // namespace

Rule rule() {
  return {.id = "host_device_traffic",
          .title = "Data go back and forth between host and GPU",
          .meaning =
              "The link to the GPU is far slower than its memory, and the data cross it for each "
              "piece of work.",
          .remedy = "Keep the data on the device between calls.",
          .detection =
              "Copies outside the ranks' exchange take much of the time. Where single calls are "
              "known, only repeated ones count.",
          .thresholds = {least_share, several_calls, least_gain},
          .look = look};
}

}  // namespace gpugap::host_device_traffic
