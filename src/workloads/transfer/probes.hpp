#pragma once

#include "workloads/transfer/copier.hpp"

// Measurements beside a transfer that explain its rate. All are collective.
namespace gpugap::transfer {

/// The latency and the bandwidth of the route, from small and large copies.
RunDetails fit_route(const Context& context, const Route& route, Copier& copier);

/// What a new destination costs at each stage, and with its first copy.
RunDetails time_first_copy(const Context& context, const Route& route, Copier& copier,
                           const std::byte* from, Index bytes);

/// The rate that no method can pass, over all ranks, and what sets it. Empty if that is not known.
RunDetails find_limit(const Context& context, const Route& route, Index bytes);

}  // namespace gpugap::transfer
