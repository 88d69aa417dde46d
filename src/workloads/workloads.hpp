#pragma once

#include <memory>
#include <string>

#include "workloads/common/workload.hpp"

namespace gpugap {

/// Collective over the context's ranks, and so is everything that a workload does.
std::unique_ptr<Workload> make_workload(const std::string& name, const Context& context);

}  // namespace gpugap
