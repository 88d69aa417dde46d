#include "workloads/workloads.hpp"

#include "workload_list.hpp"
#include "workloads/specs.hpp"

namespace gpugap {

std::unique_ptr<Workload> make_workload(const std::string& name, const Context& context) {
  // Both come from one list, so they are in one order.
  return workload_list.at(find_workload(name) - workload_specs().data())(context);
}

}  // namespace gpugap
