#pragma once

#include "exchange/transport.hpp"
#include "workloads/collective/spec/messages.hpp"
#include "workloads/common/workload.hpp"

// Measurements beside a collective that explain its time. All are collective.
namespace gpugap::collective {

/// The time of this operation with the smallest messages, and its share of a call if that holds it.
RunDetails find_latency(const Context& context, Transport& transport, double call_s);

/// A time that one call cannot beat, and what sets it. Absent if none is known.
struct Floor {
  double seconds;
  std::string cause;
};
std::optional<Floor> find_floor(const Context& context, const Messages& messages);

/// The ranks that exchange far more slowly than their peers, if there are any, and what that costs.
RunDetails find_slow_ranks(const Context& context, Transport& transport, double pass_s);

}  // namespace gpugap::collective
